#include "features/fleet/machines/machines_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "features/fleet/fleet_text.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/screen.hpp"
#include "report/step_bars.hpp"

namespace gpulife {
namespace {

// What a row's figures cannot show: its API, a CPU device, and its condition.
Strings row_labels(const MachineRow& row) {
  if (row.series == nullptr) return {};
  auto labels = condition_labels(row.series->condition);
  if (row.work.on_cpu) labels.insert(labels.begin(), "CPU");
  if (!row.series->backend.empty())
    labels.insert(labels.begin(), backend_title(row.series->backend));
  return labels;
}

// These go above the table, and the others after the machine's name.
Strings shared_labels(const MachineRows& rows) {
  std::optional<Strings> shared;
  for (const auto& row : rows) {
    if (row.series == nullptr) continue;
    const auto own = row_labels(row);
    if (!shared) shared = own;
    std::erase_if(*shared, [&](const std::string& label) { return !contains(own, label); });
  }
  return shared.value_or(Strings());
}

// A machine's rows from several tables are told apart by the files' names.
Strings row_names(const MachineRows& rows, const Strings& shared, const FleetInput& input) {
  const auto file_of = [&](const MachineRow& row) {
    const auto& runs =
        input.summaries.at(static_cast<std::size_t>(row.record - input.records.data()))->runs;
    return runs.empty() ? "" : runs[0].kind->table;
  };
  Strings names;
  for (const auto& row : rows) {
    auto own = row_labels(row);
    std::erase_if(own, [&](const std::string& label) { return contains(shared, label); });
    const auto file = file_of(row);
    const auto is_from_other_file = [&](const MachineRow& other) {
      return other.machine() == row.machine() && file_of(other) != file;
    };
    if (!file.empty() && std::ranges::any_of(rows, is_from_other_file))
      own.push_back(file.substr(file.rfind('/') + 1));
    names.push_back(row.machine() + (own.empty() ? "" : " (" + with_commas(own) + ")"));
  }
  return names;
}

// Beside a table's rows, a column that only one machine has compares nothing.
Measures lone_columns(const MachineRows& rows) {
  if (std::ranges::none_of(rows, &Record::is_table, &MachineRow::record)) return {};
  Measures columns{Column::launch, Column::exit, Column::total};
  std::erase_if(columns, [&](const Measure& column) {
    return std::ranges::count_if(rows, [&](const MachineRow& row) {
             return row.summary != nullptr && row.summary->level(column) != nullptr;
           }) != 1;
  });
  return columns;
}

// Whether some row has a value, for each column of lifecycle_headings(). Published rows alone then
// look as they were published, and their sample count is not known either.
std::vector<bool> columns_with_values(const MachineRows& rows, const Measures& left_out) {
  const auto any_row = [&](const auto& has_value) {
    return std::ranges::any_of(
        rows, [&](const MachineRow& row) { return row.series != nullptr && has_value(row); });
  };
  // The label "CPU" already tells of one CPU device.
  std::vector<bool> shown{true, any_row([](const MachineRow& row) {
                            return row.series->gpus > (row.work.on_cpu ? 1 : 0);
                          })};
  for (const Column column : all_columns)
    shown.push_back(
        std::ranges::count(left_out, Measure(column)) == 0 &&
        any_row([&](const MachineRow& row) { return row.summary->level(column) != nullptr; }));
  shown.push_back(!std::ranges::all_of(rows, &Record::is_table, &MachineRow::record) ||
                  any_row([](const MachineRow& row) { return samples_behind(*row.series) > 1; }));
  return shown;
}

void keep_columns(Table& table, const std::vector<bool>& shown) {
  for (auto at = std::ssize(shown) - 1; at > 0; --at) {
    if (shown.begin()[at]) continue;
    table.headings.erase(table.headings.begin() + at);
    for (auto& row : table.rows) {
      if (at < std::ssize(row.cells)) row.cells.erase(row.cells.begin() + at);
    }
  }
}

Table one_table(const MachineRows& rows, const Strings& shared, const Strings& names,
                const Measures& left_out) {
  auto table = lifecycle_headings();
  for (const auto& row : rows) {
    const Cell name{names[table.rows.size()]};
    table.rows.push_back(row.series == nullptr
                             ? Row{"", {name}, {"this record has no times", "", Tone::warning}}
                             : lifecycle_row(name, *row.series));
    if (row.series != nullptr && row.work.on_cpu && row.series->gpus > 0)
      table.rows.back().cells[1].text += " CPU";
    table.rows.back().group = with_commas(shared);
  }
  if (std::ranges::any_of(rows, &MachineRow::has_times))
    keep_columns(table, columns_with_values(rows, left_out));
  return table;
}

List devices_and_dates(const MachineRows& rows) {
  Strings lines;
  for (const auto& row : rows) {
    if (row.series == nullptr || (device_model(*row.series).empty() && row.record->started.empty()))
      continue;
    add_once(lines, record_title(*row.record) + ": " + series_heading(*row.record, *row.series));
  }
  return List{"What was measured"}.add(lines);
}

List rows_not_shown(const MachineTable& table) {
  List list{"Other rows"};
  for (const auto& row : table.current) {
    const auto* failed = row.series == nullptr ? nullptr : first_failure(*row.series);
    if (failed == nullptr || std::ranges::count(table.shown, row.series, &MachineRow::series) > 0)
      continue;
    list.add({fmt::format("{} failed with {}: {}.", row.machine(), series_name(*row.series),
                          failure_text(*failed))});
  }
  list.add(slowest_in_other_rows(table));
  if (const auto hidden = table.current.size() - table.shown.size(); hidden > 0) {
    list.add(
        {fmt::format("Not shown: {} with another API, GPU count or condition. Choose rows with "
                     "--gpus, --backend or --nodes.",
                     counted(hidden, "row"))});
  }
  if (table.replaced > 0)
    list.add({fmt::format("Not shown: {}. For a history, use --by date.",
                          counted(table.replaced, "older row"))});
  if (table.other_records > 0)
    list.add({fmt::format("Not shown: {} of trace or ab. Show those separately.",
                          counted(table.other_records, "record"))});
  return list;
}

// The rows of a table that names no model are only assumed to be peers, and the headline ranks
// them.
Troubles machine_troubles(const Fleet& fleet) {
  std::set<std::string> assumed;
  for (const auto kind : {TroubleKind::slow, TroubleKind::fast}) {
    for (const auto* outlier : worst_outliers(fleet, kind)) {
      if (outlier->kind->device.empty()) assumed.insert(outlier->node());
    }
  }
  auto troubles = fleet_troubles(fleet);
  std::erase_if(troubles, [&](const Trouble& each) {
    return (each.kind == TroubleKind::slow || each.kind == TroubleKind::fast) &&
           assumed.contains(each.node);
  });
  return troubles;
}

// Each machine's ids, since the findings of many records in full would bury the table.
List finding_ids(RecordSpan records) {
  std::map<std::string, Strings> ids;
  for (const auto& record : records) {
    for (const auto& finding : record.findings) {
      add_once(ids[record.node.name],
               finding.id + (finding.severity == severity::critical ? " (critical)" : ""));
    }
  }
  List list{"Findings (--steps explains them)"};
  for (const auto& [node, own] : ids) list.add({node + ": " + join(own, ", ")});
  return list;
}

Document machines_document(const Fleet& fleet, const FleetInput& input, const Layout& layout,
                           const Compliance* compliance) {
  const auto& records = input.records;
  const auto machines = machine_table(records, layout);
  const auto shared = shared_labels(machines.shown);
  const auto names = row_names(machines.shown, shared, input);
  const auto left_out = layout.in_full() ? Measures() : lone_columns(machines.shown);
  const auto table = one_table(machines.shown, shared, names, left_out);
  std::vector<LabelledSeries> bars;
  Records shown;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto& row = machines.shown[i];
    if (row.series == nullptr) continue;
    bars.push_back({with_commas({names[i], device_count_text(*row.series)}), row.series});
    if (layout.steps)
      shown.push_back({.node = {row.machine(), row.record->node.facts}, .series = {*row.series}});
  }
  auto document = answer_with_policy(machines_headline(machines), compliance, layout);
  lead_with_troubles(document, with_breaches(machine_troubles(fleet), compliance),
                     fleet.nodes.size(), layout);
  auto legend = lifecycle_legend(table);
  if (!left_out.empty())
    legend.text = trim(legend.text + " " + steps_hint(spoken_list(titles_of(left_out))));
  append(document, {table, legend, step_bars(bars), devices_and_dates(machines.shown),
                    rows_not_shown(machines)});
  append(document, steps_view(shown));
  append(document, layout.in_full() ? findings_by_record(records) : Document{finding_ids(records)});
  document.emplace_back(on_page_only(List{"Skipped"}.add(fleet.damage)));
  return document;
}

// Only the notes on the table's own rows.
List notes_on_current(RecordSpan records, const Layout& layout) {
  const auto table = machine_table(records, layout);
  Records current;
  for (const auto& record : records) {
    const auto& rows = layout.in_full() ? table.current : table.shown;
    if (std::ranges::count(rows, &record, &MachineRow::record) == 0) continue;
    auto& own = current.emplace_back(record).series;
    own.clear();
    for (const auto& row : rows) {
      if (row.record == &record && row.series != nullptr) own.push_back(*row.series);
    }
  }
  return lifecycle_notes(current);
}

}  // namespace

bool has_unlike_machines(const Fleet& fleet) {
  std::map<std::string, std::set<std::string>> models;
  for (const auto& group : fleet.groups) {
    for (const auto* member : group.members) models[member->node()].insert(group.kind->device);
  }
  const auto is_like_first = [&](const auto& each) {
    return each.second == models.begin()->second && !each.second.contains("");
  };
  // A row per machine would make a node with a hidden failure look sound.
  return fleet.nodes.size() > 1 && !fleet.hides_failure() &&
         !(fleet.has_peers() && std::ranges::all_of(models, is_like_first));
}

Report machines_report(const Fleet& fleet, const FleetInput& input, const Layout& layout,
                       const Compliance* compliance) {
  const RecordSpan records = input.records;
  auto report = lifecycle_report(records, layout);
  report.document = [=, &fleet, &input] {
    return machines_document(fleet, input, layout, compliance);
  };
  report.notes = [=] { return notes_on_current(records, layout); };
  report.answer = [=, &fleet] {
    return Document{machines_headline(machine_table(records, layout)),
                    trouble_list(machine_troubles(fleet), fleet.nodes.size(), layout),
                    findings_and_failures(records)};
  };
  return report;
}

}  // namespace gpulife
