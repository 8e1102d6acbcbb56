#include "features/fleet/machines/machine_rows.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "features/fleet/fleet_tuning.hpp"
#include "record/record_time.hpp"
#include "report/cells.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

WorkKind work_kind_of(const SeriesKind& kind, bool beside_table) {
  const auto condition = beside_table ? condition_in_table(kind.condition) : kind.condition;
  return {kind.on_cpu, condition != Condition(), condition};
}

std::vector<RecordedSeries> lifecycle_series(const RecordSummary& record) {
  std::vector<RecordedSeries> all;
  for (const auto& run : record.runs) {
    if (!is_probe(run.kind->condition)) all.push_back({&record, &run});
  }
  if (all.empty()) all.push_back({&record});
  return all;
}

std::optional<Change> lead_in(const Ranking& ranking) {
  const auto& [run, seconds] = ranking.times[0];
  const double next = ranking.times[1].seconds;
  if (next <= 0 || !outlier_margin.is_exceeded(next, seconds)) return std::nullopt;
  return Change{{run},
                run->kind,
                {.measure = ranking.column,
                 .old_seconds = next,
                 .new_seconds = seconds,
                 .ratio = seconds / next}};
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
  std::vector<RecordedSeries> all;
  for (const auto& record : records) {
    const auto& traits = traits_of(record.kind);
    table.other_records += traits.describes_node ? 0 : 1;
    if (!traits.shows_lifecycle || record.kind == record_kind::list) continue;
    std::ranges::copy(lifecycle_series(*table.store->add(record, {.point_back = true})),
                      std::back_inserter(all));
  }
  const bool has_table = std::ranges::any_of(records, &Record::is_table);
  for (const auto& [record, run] : latest_series(all)) {
    table.current.push_back(run == nullptr ? MachineRow{record->whole}
                                           : MachineRow{record->whole, run->whole, run,
                                                        work_kind_of(*run->kind, has_table)});
  }
  table.replaced = all.size() - table.current.size();
  const auto usual = usual_setting(table.current);
  table.usual_work = usual.work;
  table.main = best_rows(table.current, usual, {});
  table.shown = best_rows(table.current, usual, layout);
  return table;
}

std::vector<Ranking> rankings_of(const MachineRows& rows) {
  std::vector<Ranking> rankings;
  for (const auto& measure : stacked_columns()) {
    std::map<std::string, MachineTime> slowest;
    for (const auto& row : rows) {
      const auto* level = row.summary->level(measure);
      if (level != nullptr && level->median >= slowest[row.machine()].seconds)
        slowest[row.machine()] = {row.summary, level->median};
    }
    Ranking ranking{std::get<Column>(measure)};
    auto& times = ranking.times;
    for (const auto& entry : slowest) times.push_back(entry.second);
    sort_descending_by(times, &MachineTime::seconds);
    if (times.empty() || !outlier_margin.is_exceeded(times.back().seconds, times.front().seconds))
      continue;
    ranking.lead = lead_in(ranking);
    rankings.push_back(ranking);
  }
  sort_descending_by(rankings, [](const Ranking& each) { return each.times[0].seconds; });
  return rankings;
}

}  // namespace gpulife
