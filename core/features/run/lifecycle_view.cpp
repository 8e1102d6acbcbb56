#include "features/run/lifecycle_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/summary.hpp"
#include "record/json/record_json.hpp"
#include "record/note_kind.hpp"
#include "record/tables/row_label.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/findings_view.hpp"
#include "support/parallel.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

const NoteKind probe_has_no_rows{"probe-has-no-rows",
                                 "A probe has no rows here. Show it without the other records."};

constexpr const char* one_more_device = "+1";

Cell median_cell(const Values& values) {
  if (values.empty()) return time_cell({});
  return time_cell(median(values),
                   values.size() > 2 ? std::optional(spread(values)) : std::nullopt);
}

std::string failure_message(const Series& series) {
  const auto* failed = first_failure(series);
  if (failed == nullptr)
    return counted_samples(series) == 0 ? "stopped before its first sample" : "";
  if (failed_samples(series) == series.samples.size()) return failure_text(*failed);
  return fmt::format("{} of {} samples: {}", failed_samples(series), series.samples.size(),
                     failure_text(*failed));
}

std::optional<Row> added_device_row(const Sweep& sweep) {
  Row row{.cells = {{runs_on_cpu(*sweep.front()) ? "per added CPU" : "per added GPU"},
                    {one_more_device}}};
  bool any = false;
  for (const Column column : all_columns) {
    const auto cost = cost_per_added_device(sweep, column);
    any |= cost.has_value();
    // More devices cannot make a start quicker, so a negative cost is noise too.
    if (cost && (cost->within_noise || cost->seconds < 0)) {
      row.cells.push_back(noise_cell());
    } else {
      row.cells.push_back(time_cell(cost ? std::optional(cost->seconds) : std::nullopt));
    }
  }
  row.cells.emplace_back();
  return any ? std::optional(row) : std::nullopt;
}

void add_record_rows(const Record& record, const Cell& machine, std::vector<Row>& rows) {
  for (const auto& sweep : sweeps_of(record)) {
    for (const auto* series : sweep) {
      rows.push_back(lifecycle_row(machine, *series));
      rows.back().group = (series->side.empty() ? "" : capitalised(series->side) + ": ") +
                          series_heading(record, *series);
    }
    if (auto added = added_device_row(sweep)) {
      added->group = rows.back().group;
      rows.push_back(std::move(*added));
    }
  }
}

std::string readable_time(const std::string& timestamp) {
  if (timestamp.size() != 20 || !timestamp.ends_with('Z')) return timestamp;
  return timestamp.substr(0, 10) + " " + timestamp.substr(11, 5) + " UTC";
}

// Where a machine appears twice, a label or the time tells its records apart.
std::vector<Cell> machine_cells(const Records& records) {
  std::map<std::string, int> appearances;
  for (const auto& record : records) ++appearances[record.node.name];
  std::vector<Cell> cells;
  for (const auto& record : records) {
    cells.push_back({record.node.name, records.size() > 1 ? record.label : ""});
    if (appearances[record.node.name] > 1 && record.label.empty() && record.started.size() > 16) {
      cells.back().detail = record.started.substr(5, 5) + " " + record.started.substr(11, 5);
    }
  }
  return cells;
}

Table lifecycle_table(const Records& records) {
  auto table = lifecycle_headings();
  const auto machines = machine_cells(records);
  for (std::size_t i = 0; i < records.size(); ++i)
    add_record_rows(records[i], machines[i], table.rows);
  std::map<std::string, std::size_t> first_seen;
  for (const auto& row : table.rows) first_seen.emplace(row.group, first_seen.size());
  sort_by(table.rows, [&](const Row& row) { return first_seen[row.group]; });
  return table;
}

bool shows(const Table& table, CellMark mark) {
  return std::ranges::any_of(table.rows, [&](const Row& row) {
    return std::ranges::count(row.cells, mark, &Cell::mark) > 0;
  });
}

// It also tells the reader of a pasted report where the table ends.
Paragraph legend_of(const Table& table) {
  const bool any_added = std::ranges::any_of(table.rows, [](const Row& row) {
    return row.cells.size() > 1 && row.cells[1].text == one_more_device;
  });
  return {
      fmt::format("{}fresh processes{}{}{}.", table_legend_opening,
                  shows(table, CellMark::spread) ? "; \u00b1 is half the interquartile range" : "",
                  any_added ? "; +1 is the cost of each added device" : "",
                  shows(table, CellMark::within_noise) ? "; ~0 is within the noise" : ""),
      Tone::faint};
}

Document titled_table(const Records& records, Table table) {
  if (table.rows.empty()) return {};
  const bool has_times = std::ranges::any_of(
      table.rows, [&](const Row& row) { return row.cells.size() == table.headings.size(); });
  const auto title = records.size() == 1 ? table_title_opening + record_title(records[0]) : "";
  // A table without times gets no headings, and there a bare count of GPUs would be a riddle.
  table.title_tells_first_column =
      !title.empty() && machine_in_title(title) == records[0].node.name && has_times;
  const bool has_legend = has_times && !std::ranges::all_of(records, &Record::is_table);
  return {Paragraph{title}, table, has_legend ? legend_of(table) : Paragraph()};
}

Records lifecycle_records(RecordSpan all) {
  Records records;
  for (const auto& record : all) records.push_back(without_trials(record));
  return records;
}

std::string device_breakdown(const Series& series, Step step) {
  const auto medians = device_medians(series, step);
  if (medians.size() < 2 || medians.size() != series.devices.size()) return {};
  Strings parts;
  for (std::size_t i = 0; i < medians.size(); ++i) {
    parts.push_back(fmt::format("{}: {}", series.devices[i].index, format_duration(medians[i])));
  }
  return "by device  " + join(parts, ", ");
}

Row step_row(const Series& series, Step step, const Values& values) {
  const auto column = step == Step::spawn ? "" : title_of(column_of(step));
  const auto range = std::ranges::minmax(values);
  Row row{.cells = {{std::string(name_of(step))},
                    {column},
                    {format_duration(median(values))},
                    {values.size() > 2 ? "\u00b1" + format_duration(spread(values)) : "-"},
                    {format_duration(range.min)},
                    {format_duration(range.max)}},
          .message = {.text = device_breakdown(series, step), .tone = Tone::faint}};
  const auto shares = time_shares(series, step);
  for (const auto share : {&TimeShares::user, &TimeShares::system, &TimeShares::waiting})
    row.cells.push_back(shares ? time_cell(*shares.*share) : time_cell({}));
  return row;
}

}  // namespace

Row lifecycle_row(const Cell& machine, const Series& series) {
  Row row{.cells = {machine, {series.gpus == 0 ? "-" : std::to_string(series.gpus)}},
          .message = {.text = failure_message(series), .tone = Tone::bad}};
  if (counted_samples(series) == 0) return row;
  for (const Column column : all_columns)
    row.cells.push_back(median_cell(values_of(series, column)));
  row.cells.push_back({std::to_string(samples_behind(series))});
  return row;
}

Document steps_view(const Records& records) {
  auto table = table_of("Series", {"Step", "Column"},
                        {"Median", "Spread", "Min", "Max", "User", "System", "Waiting"});
  for (const auto& record : records) {
    for (const auto& series : record.series) {
      for (const Step step : all_steps) {
        const auto values = values_of(series, step);
        if (values.empty()) continue;
        table.rows.push_back(step_row(series, step, values));
        table.rows.back().group =
            fmt::format("{}, {}: {}", record.node.name, device_count_text(series),
                        series_heading(record, series));
      }
    }
  }
  if (table.rows.empty()) return {};
  return {table, Paragraph{"User, system and waiting time are means. CPU time counts all threads, "
                           "so it can exceed the step's.",
                           Tone::faint}};
}

Table lifecycle_headings() {
  auto table = table_of("Platform", {"Machine"}, titles_of(table_columns(), {"GPUs"}));
  table.headings.push_back({"n"});
  return table;
}

Paragraph lifecycle_legend(const Table& table) {
  return shows(table, CellMark::spread) ? legend_of(table) : Paragraph();
}

std::string record_title(const Record& record) {
  return with_commas({record.node.name, readable_time(record.started), record.label});
}

Document brief_lifecycle_section(const Record& record) {
  const auto records = lifecycle_records({&record, 1});
  auto table = lifecycle_table(records);
  for (auto& row : table.rows) {
    for (auto& cell : row.cells) {
      if (cell.mark == CellMark::spread) cell = {cell.text};
    }
  }
  return titled_table(records, std::move(table));
}

Document lifecycle_section(RecordSpan all, bool steps) {
  const auto records = lifecycle_records(all);
  auto document = titled_table(records, lifecycle_table(records));
  document.emplace_back(first_build_list(records));
  append(document, lifecycle_charts(records));
  if (steps) append(document, steps_view(records));
  return document;
}

Document findings_by_record(RecordSpan records) {
  Document document;
  for (const auto& record : records) {
    if (record.findings.empty()) continue;
    document.emplace_back(Paragraph{"Findings on " + record_title(record), Tone::strong});
    append(document, findings_view(record));
  }
  return document;
}

List lifecycle_notes(RecordSpan records) {
  List notes{"Notes"};
  for (auto& record : lifecycle_records(records)) {
    if (record.kind == record_kind::probe) record.notes = {probe_has_no_rows()};
    // These concern the whole file, so the command that read it gives them once.
    if (record.is_table()) record.notes.clear();
    const auto first = notes.items.size();
    add_record_notes(record, notes);
    for (auto i = first; records.size() > 1 && i < notes.items.size(); ++i)
      notes.items[i].text.insert(0, record_title(record) + ": ");
  }
  return notes;
}

List findings_and_failures(RecordSpan records) {
  List list{"Findings and failures"};
  for (const auto& record : records) {
    const auto add = [&](const std::string& what, const std::string& text) {
      list.items.push_back({fmt::format("{}, {}: {}", record.node.name, what, text)});
    };
    for (const auto& finding : record.findings) add(finding.id, finding.summary);
    for (const auto& series : record.series) {
      const auto* failed = series.shows_node() ? first_failure(series) : nullptr;
      if (failed != nullptr) add(series_name(series), failure_text(*failed) + ".");
      if (const auto* cold = first_build_failure(series))
        add(series_name(series) + ", first build", failure_text(*cold) + ".");
    }
  }
  return list;
}

Report lifecycle_report(RecordSpan records, const Layout& layout) {
  const auto document = [=] {
    if (records.size() == 1 && records[0].kind == record_kind::list)
      return inventory_report(records[0]).document();
    Document blocks{lifecycle_headline(lifecycle_records(records))};
    append(blocks, likely_cause(records));
    append(blocks, lifecycle_section(records, layout.steps));
    append(blocks, findings_by_record(records));
    return blocks;
  };
  const auto json = [=] {
    Strings lines(records.size());
    in_parallel(records.size(), [&](std::size_t i) { lines[i] = to_json(records[i]); });
    return join(lines, "");
  };
  return {.document = document,
          .rows = [=] { return lifecycle_rows(records, layout.steps); },
          .published_rows = [=] { return published_rows(records); },
          .json = json,
          .metrics = [=] { return lifecycle_metrics(records); },
          .answer =
              [=] {
                Document blocks{findings_and_failures(records)};
                append(blocks, likely_cause(records));
                return blocks;
              },
          .notes = [=] { return lifecycle_notes(records); }};
}

}  // namespace gpulife
