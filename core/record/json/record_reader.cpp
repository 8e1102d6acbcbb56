#include <fmt/core.h>

#include <algorithm>

#include "record/json/field_reader.hpp"
#include "record/json/json_syntax.hpp"
#include "record/json/reading_tuning.hpp"
#include "record/json/record_json.hpp"
#include "record/note_kind.hpp"
#include "record/record_time.hpp"
#include "record/streams/json_extent.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

const NoteKind intervals_missing{"intervals-missing",
                                 "Some of the watch's intervals are missing from the file."};
const NoteKind interval_cut{"interval-cut",
                            "An interval of the watch was cut short, and is left out."};

using Json = simdjson::dom::element;

constexpr int newest_format = 1;

// The result is valid until this thread parses again.
simdjson::simdjson_result<Json> parse_json(std::string_view text) {
  thread_local simdjson::dom::parser parser;
  if (parser.max_depth() != deepest_nesting &&
      parser.allocate(text.size(), deepest_nesting) != simdjson::SUCCESS)
    throw std::bad_alloc();
  return parser.parse(text.data(), text.size());
}

std::string_view format_of(Json json) {
  std::string_view format;
  return json["format"].get(format) == simdjson::SUCCESS ? format : "";
}

void read_line(Json json, auto& record_or_interval) {
  FieldReader::read(json.get_object(), nullptr, record_or_interval);
  for (auto& finding : record_or_interval.findings) keep_words_of_fix(finding);
}

Record record_from(Json json) {
  constexpr std::string_view family = "gpulife/";
  const auto format = format_of(json);
  const auto version = format.starts_with(family) ? parse_integer(format.substr(family.size())) : 0;
  if (version.value_or(0) < 1) {
    throw InputError(
        "this JSON is not a gpulife record: it lacks \"format\": \"gpulife/1\". "
        "Records come from 'gpulife -o FILE'.");
  }
  if (*version > newest_format) {
    throw InputError(fmt::format(
        "its format, {}, is newer than this gpulife reads (gpulife/{}). Use a newer gpulife.",
        format, newest_format));
  }
  Record record;
  read_line(json, record);
  if (record.started.empty()) return record;
  const auto time = parse_date(record.started);
  if (!time)
    JsonPlace{nullptr, "started"}.reject(json["started"], "a date such as 2026-01-31T12:00:00Z");
  if (record.started != utc_timestamp(*time)) set_start_time(record, *time);
  return record;
}

void add_interval(Json json, Records& records) {
  WatchInterval interval;
  read_line(json, interval);
  if (records.empty() || records.back().run_id != interval.run_id ||
      interval.series >= records.back().series.size()) {
    throw InputError(
        "it comes from 'probe jitter --duration', but its first line is missing. Copy the whole "
        "file.");
  }
  auto& record = records.back();
  auto& samples = record.series[interval.series].samples;
  const int next_round = samples.empty() ? 1 : samples.back().round + 1;
  if (interval.sample && interval.sample->round > next_round)
    add_once(record.notes, intervals_missing());
  if (interval.sample && interval.sample->round >= next_round)
    samples.push_back(std::move(*interval.sample));
  if (!interval.last) return;
  record.interrupted = interval.interrupted;
  record.findings = std::move(interval.findings);
}

void add_value(Json json, Records& records) {
  if (json.is_array()) {
    for (const Json element : simdjson::dom::array(json)) records.push_back(record_from(element));
  } else if (format_of(json) == interval_format) {
    add_interval(json, records);
  } else {
    records.push_back(record_from(json));
  }
}

// A watch that was killed, or whose node lost power, may have left part of a line. A lone brace
// starts a value that was spread over several.
bool is_cut_interval(std::string_view line, const Records& records) {
  const bool watching = !records.empty() && records.back().interrupted &&
                        records.back().settings.contains(setting_key::interval_seconds);
  return watching && trim(line) != "{" && parse_json(line).error() != simdjson::SUCCESS;
}

// The subject of an error's sentence.
std::string place_at(std::string_view text, std::size_t offset, LineNumbers lines) {
  if (lines == LineNumbers::omitted) return "it";
  return fmt::format("line {}", 1 + std::ranges::count(text.substr(0, offset), '\n'));
}

[[noreturn]] void reject_syntax(std::string_view text, std::size_t at, std::size_t length,
                                LineNumbers lines) {
  const auto value = text.substr(at, length);
  const auto stop = bytes_until_syntax_error(value);
  if (!stop)
    throw InputError("it holds a number that is too large, or not finite. Save the record again.");
  const auto start = *stop - std::min(*stop, quoted_before_error);
  throw InputError(
      fmt::format("{} is not valid JSON, near '{}' (times must be finite numbers). Correct it, or "
                  "save the record again.",
                  place_at(text, at + *stop - 1, lines),
                  trim(value.substr(start, *stop - start + quoted_after_error))));
}

// Reads the object or array that starts at `at`, and returns its length.
std::size_t add_next_value(std::string_view text, std::size_t at, LineNumbers lines,
                           Records& records) {
  if (text[at] != '{' && text[at] != '[') {
    throw InputError(
        fmt::format("{} has text outside any record. Remove it.", place_at(text, at, lines)));
  }
  JsonExtent extent;
  const auto length = extent.end_in(text.substr(at));
  Json json;
  const auto error = parse_json(text.substr(at, length.value_or(0))).get(json);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR || extent.deepest > deepest_nesting)
    throw InputError(
        "it is nested more than 64 deep, so it is not a gpulife record. Records come from 'gpulife "
        "-o FILE'.");
  if (!length)
    throw InputError("it is truncated: the text ends inside a record. Copy or save it again.");
  if (error != simdjson::SUCCESS) reject_syntax(text, at, *length, lines);
  add_value(json, records);
  return *length;
}

}  // namespace

Records records_from_json(std::string_view text, LineNumbers lines) {
  constexpr std::string_view blanks = " \t\r\n";
  Records records;
  FieldReader::room = room_for_any_text + room_for_each_byte * std::ssize(text);
  auto at = text.find_first_not_of(blanks);
  // Most texts are one value, and need no search for its end.
  if (Json json; parse_json(text).get(json) == simdjson::SUCCESS) {
    add_value(json, records);
    at = std::string_view::npos;
  }
  for (; at != std::string_view::npos; at = text.find_first_not_of(blanks, at)) {
    const auto line = text.substr(at, text.find('\n', at) - at);
    if (is_cut_interval(line, records)) {
      add_once(records.back().notes, interval_cut());
      at += line.size();
    } else {
      at += add_next_value(text, at, lines, records);
    }
  }
  if (records.empty()) throw InputError("it holds no record. Records come from 'gpulife -o FILE'.");
  return records;
}

}  // namespace gpulife
