#include "io/tables/table_row.hpp"

#include <algorithm>
#include <array>

#include "model/note_kind.hpp"
#include "model/record_time.hpp"
#include "model/series_key.hpp"
#include "model/vendors/file_names.hpp"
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

void take_api(const std::string& part, const std::string& first_word, Facts& texts) {
  const auto& api = api_titled(first_word);
  if (api.backend.empty() || (part != first_word && api.single_platform)) return;
  texts.emplace("backend", api.backend);
  if (api.single_platform) texts["platform"] = part;
  if (part.starts_with(first_word + " on ")) texts["platform"] = part.substr(first_word.size() + 4);
}

// gpulife's other formats say in words what its CSV has columns for: "CUDA, 2 GPUs, cold cache".
void take_from_words(const std::string& words, Facts& texts) {
  for (const auto& part : split_list(words)) {
    const auto first_word = part.substr(0, part.find(' '));
    take_api(part, first_word, texts);
    if (first_word == "driver" && texts.contains("backend"))
      texts.emplace("driver", trim(part.substr(6)));
    if (part == "CPU" || (parse_integer(first_word) && contains(part, " CPU")))
      texts.emplace("device_type", "cpu");
    if (part == "cold cache") texts.emplace("cache", "cold");
    if (parse_integer(first_word) && (contains(part, " GPU") || contains(part, " CPU")))
      texts.emplace("gpus", first_word);
    if (contains(Strings{status::error, status::timeout, status::crash, status::wrong_result},
                 part)) {
      texts.emplace("status", part);
    }
  }
}

// Whether it is one of the phrases that condition_labels writes.
bool is_condition_label(const std::string& part) {
  const auto starts = [&](const char* start) { return part.starts_with(start); };
  const auto ends = [&](const char* end) { return part.ends_with(end); };
  // A file and an option follow these, unlike in a remark such as "source build".
  return (starts("source ") && contains(part, ".")) || starts("built with -") ||
         starts("trace of ") ||
         std::ranges::any_of(std::array{"private cache", "shared contexts", "per-device contexts",
                                        " processes at once", "B buffer", "no hiding", "held open"},
                             ends) ||
         part.ends_with(driver_entry_ending + std::string(" alone"));
}

// The classic format says in brackets what a row is: "n01 (CUDA, 2 GPUs, cold cache)". That is no
// part of the machine's name, but a person's own remark, as in "n01 (old driver)", is.
void take_from_brackets(Facts& texts) {
  const auto name = texts["machine"];
  if (!name.ends_with(')')) return;
  for (auto at = name.find(" ("); at != std::string::npos; at = name.find(" (", at + 1)) {
    Strings condition;
    bool is_ours = false;
    for (const auto& part : split_list(name.substr(at + 2, name.size() - at - 3))) {
      Facts told;
      take_from_words(part, told);
      // "OpenCL 1.2" is a person's remark; gpulife writes "OpenCL" or "OpenCL on PLATFORM".
      if (told.contains("backend") && contains(part, " ") && !told.contains("platform"))
        told.clear();
      if (told.empty() && !is_ours && !is_condition_label(part)) break;
      is_ours = true;
      if (told.empty()) condition.push_back(part);
      texts.merge(told);
    }
    if (!is_ours) continue;
    texts["machine"] = name.substr(0, at);
    if (!condition.empty()) texts.emplace("condition", join(condition, ", "));
    return;
  }
  if (const auto at = name.rfind(" ("); at != std::string::npos)
    take_from_words(name.substr(at + 2, name.size() - at - 3), texts);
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
    take_from_brackets(row.texts);
    take_from_words(fact(row.texts, "platform"), row.texts);
    take_from_words(row.caption, row.texts);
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
