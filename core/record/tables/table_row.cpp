#include "record/tables/table_row.hpp"

#include <algorithm>

#include "record/note_kind.hpp"
#include "record/record_time.hpp"
#include "record/series_key.hpp"
#include "record/tables/row_label.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

const NoteKind comma_assumed{"comma-assumed",
                             "A time such as 1,234 was read as 1.234, because semicolons separate "
                             "the table's cells. If it means 1234, remove the comma."};

// Undoes the apostrophe that keeps a spreadsheet from evaluating text.
std::string unguarded(const std::string& text) {
  const auto start = text.find_first_not_of(" '");
  const bool guarded = text.starts_with('\'') && start != std::string::npos &&
                       contains("=+-@", text.substr(start, 1));
  return guarded ? text.substr(1) : text;
}

// Without a run's id, the rows of one run are neighbours that name the machine and differ in kind.
bool continues(const Record& record, const Facts& texts, const Series& series) {
  if (record.run_id != fact(texts, "run_id")) return false;
  if (!record.run_id.empty()) return true;
  const auto is_other_kind = [&](const Series& known) {
    return !known.backend.empty() && key_of(known) != key_of(series);
  };
  return !series.backend.empty() && record.node.name == fact(texts, "machine") &&
         record.started == fact(texts, "started") && record.label == fact(texts, "label") &&
         std::ranges::all_of(record.series, is_other_kind);
}

Series series_from(TableRow& row) {
  const auto text = [&](const char* name) { return fact(row.texts, name); };
  const auto count = [&](const char* name) {
    return static_cast<int>(
        std::clamp(parse_number(replace_all(text(name), ",", ".")).value_or(0), 0.0, 1e6));
  };
  Series series{.backend = lower(text("backend")),
                .platform = text("platform"),
                .driver = text("driver"),
                .gpus = count("gpus"),
                .condition = {.described = text("condition")},
                .hiding = text("hiding")};
  if (!text("cache").empty()) series.condition.cache = lower(text("cache"));
  if (!text("device").empty() || lower(text("device_type")) == "cpu")
    series.devices.push_back({.name = text("device"), .type = lower(text("device_type"))});
  if (count("samples") > 1) row.sample.table.median_of = count("samples");
  if (!row.sample.table.column_seconds.empty() || !row.sample.seconds.empty())
    series.samples.push_back(row.sample);
  const auto outcome = lower(text("status"));
  if (!outcome.empty() && outcome != status::ok && outcome != status::interrupted) {
    series.samples.push_back({.status = outcome, .failure = Failure{.described = text("failure")}});
  }
  return series;
}

}  // namespace

void add_table_row(Records& records, TableRow row) {
  for (auto& entry : row.texts) entry.second = unguarded(entry.second);
  if (!row.texts.contains("backend")) {
    take_label_from_name(row.texts);
    take_label_from_heading(fact(row.texts, "platform"), row.texts);
    take_label_from_heading(row.caption, row.texts);
  }
  row.texts["started"] = row.started ? utc_timestamp(*row.started) : "";
  auto series = series_from(row);
  if (records.empty() || !continues(records.back(), row.texts, series)) {
    records.push_back({.kind = record_kind::table,
                       .run_id = fact(row.texts, "run_id"),
                       .label = fact(row.texts, "label"),
                       .node = {.name = fact(row.texts, "machine")}});
    if (row.started) set_start_time(records.back(), *row.started);
  }
  if (row.comma_was_assumed) {
    add_once(records.back().notes, comma_assumed());
  }
  records.back().series.push_back(std::move(series));
}

}  // namespace gpulife
