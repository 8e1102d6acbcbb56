#include "report/views/machines/machine_rows.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "model/record_time.hpp"
#include "model/text/series_text.hpp"

namespace gpulife {
namespace {

// A table keeps a condition only in words, so a record's is written out in the same way.
WorkKind work_kind_of(const Series& series) {
  auto condition = key_of(series).condition;
  const auto cache = std::exchange(condition.cache, Condition().cache);
  condition = {.cache = cache, .described = join(condition_labels(condition), ", ")};
  return {runs_on_cpu(series), condition != Condition(), condition};
}

// A driver that failed to start has no device count, and speaks for every count.
bool replaces(const MachineRow& later, const MachineRow& earlier) {
  if (later.record->kind != earlier.record->kind ||
      recency_of(*later.record) <= recency_of(*earlier.record))
    return false;
  if (later.series == nullptr || earlier.series == nullptr) return true;
  const auto& one = *later.series;
  const auto& other = *earlier.series;
  if (one.backend != other.backend || later.work.condition != earlier.work.condition) return false;
  if (!later.has_times() && first_failure(one) == nullptr) return false;  // It was interrupted.
  return one.gpus == 0 || other.gpus == 0 ||
         (one.gpus == other.gpus && one.platform == other.platform);
}

// The value that the most machines have, and of equals the least.
template <class Value, class Get>
Value commonest(const MachineRows& rows, const Get& value_of) {
  std::map<Value, std::set<std::string>> machines;
  for (const auto& row : rows) {
    const std::optional<Value> value = row.has_times() ? value_of(row) : std::nullopt;
    if (value) machines[*value].insert(row.machine());
  }
  const auto most =
      std::ranges::max_element(machines, {}, [](const auto& each) { return each.second.size(); });
  return most == machines.end() ? Value() : most->first;
}

// The API and the device count that the most machines used for the usual work.
struct UsualSetting {
  WorkKind work;
  std::string backend;
  int gpus = 0;
};

UsualSetting usual_setting(const MachineRows& rows) {
  UsualSetting usual{
      commonest<WorkKind>(rows, [](const MachineRow& row) { return std::optional(row.work); })};
  usual.backend = commonest<std::string>(rows, [&](const MachineRow& row) {
    const auto& backend = row.series->backend;
    return row.work == usual.work && !backend.empty() ? std::optional(backend) : std::nullopt;
  });
  usual.gpus = commonest<int>(rows, [&](const MachineRow& row) {
    const bool counts =
        row.work == usual.work && row.series->backend == usual.backend && row.series->gpus > 0;
    return counts ? std::optional(row.series->gpus) : std::nullopt;
  });
  return usual;
}

// Greater is more like the other machines' rows. A run is preferred to the doctor's and a check's.
auto likeness(const MachineRow& row, const UsualSetting& usual) {
  const auto& kind = row.record->kind;
  const int gpus = row.series == nullptr ? 0 : row.series->gpus;
  return std::tuple(row.series != nullptr, row.work == usual.work, !row.work.on_cpu,
                    kind != record_kind::check, kind != record_kind::doctor,
                    row.series != nullptr && row.series->backend == usual.backend,
                    gpus == usual.gpus, -gpus, recency_of(*row.record));
}

// A machine's published rows stand beside its new ones. Without dates, none of them is the latest.
MachineRows best_rows(const MachineRows& rows, const UsualSetting& usual, const Layout& layout) {
  const auto place_of = [&](const MachineRow& row) {
    const bool has_series = row.series != nullptr;
    return std::tuple(row.machine(), row.record->is_table(),
                      layout.every_backend && has_series ? row.series->backend : "",
                      layout.every_count && has_series ? row.series->gpus : 0);
  };
  std::map<decltype(place_of(rows[0])), const MachineRow*> best;
  for (const auto& row : rows) {
    auto& known = best[place_of(row)];
    if (known == nullptr || likeness(row, usual) > likeness(*known, usual)) known = &row;
  }
  MachineRows chosen;
  for (const auto& row : rows) {
    const auto* winner = best[place_of(row)];
    const bool is_undated_equal = row.record->started.empty() && row.record != winner->record &&
                                  likeness(row, usual) == likeness(*winner, usual);
    if (&row == winner || is_undated_equal) chosen.push_back(row);
  }
  return chosen;
}

}  // namespace

MachineTable machine_table(RecordSpan records, const Layout& layout) {
  MachineTable table;
  MachineRows all;
  for (const auto& record : records) {
    const bool is_other = !traits_of(record.kind).describes_node;
    table.other_records += is_other ? 1 : 0;
    if (is_other || record.kind == record_kind::probe || record.kind == record_kind::list) continue;
    for (const auto& series : record.series) {
      if (is_lifecycle(series)) all.push_back({&record, &series, work_kind_of(series)});
    }
    if (std::ranges::none_of(record.series, is_lifecycle)) all.push_back({&record});
  }
  std::map<std::string, std::vector<const MachineRow*>> newest_first;
  for (const auto& row : all) newest_first[row.machine()].push_back(&row);
  for (auto& [machine, rows] : newest_first)
    std::ranges::stable_sort(rows, std::greater<>(),
                             [](const MachineRow* row) { return recency_of(*row->record); });
  for (const auto& row : all) {
    const auto replaces_it = [&](const MachineRow* other) { return replaces(*other, row); };
    if (row.record->started.empty() ||
        std::ranges::none_of(newest_first[row.machine()], replaces_it))
      table.current.push_back(row);
  }
  table.replaced = all.size() - table.current.size();
  const auto usual = usual_setting(table.current);
  table.usual_work = usual.work;
  table.main = best_rows(table.current, usual, {});
  table.shown = best_rows(table.current, usual, layout);
  return table;
}

}  // namespace gpulife
