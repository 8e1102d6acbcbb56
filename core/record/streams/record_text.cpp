#include "record/streams/record_text.hpp"

#include <fmt/core.h>

#include "record/json/record_json.hpp"
#include "record/streams/text_encoding.hpp"
#include "record/tables/table_reader.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

// As around a record copied from a ticket. Line numbers stay as they are.
std::string without_code_fence(std::string text) {
  const auto first = text.find_first_not_of(" \n");
  if (first == std::string::npos || text.compare(first, 3, "```") != 0) return text;
  const auto last = text.rfind("\n```");
  if (last != std::string::npos && last > first)
    text.erase(last + 1).erase(first, text.find('\n', first) - first);
  return text;
}

// A table's title may start with a bracket, but not with two.
bool looks_like_json(std::string_view text) {
  constexpr std::string_view blanks = " \t\n";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos || text[first] == '{') return true;
  const auto second = text.find_first_not_of(blanks, first + 1);
  return text[first] == '[' &&
         (second == std::string_view::npos || contains("{[]", text.substr(second, 1)));
}

bool has_record_lines(std::string_view text) {
  const auto start = find_record_start(text);
  if (start == std::string_view::npos) return false;
  if (!looks_like_json(text)) return true;
  if (text.find('[') < start) return false;
  // Of one record over several lines, the JSON reader's error says more.
  return trim(text.substr(start, text.find('\n', start) - start)).ends_with('}') ||
         find_record_start(text, start + 1) != std::string_view::npos;
}

Loaded records_in_lines(std::string_view text, const std::string& name) {
  RecordStream stream;
  Loaded all;
  for (const auto& some : {stream.add(text), stream.finish()}) {
    for (const auto& found : some) {
      auto loaded = records_in(found, name);
      for (auto& record : loaded.records) all.records.push_back(std::move(record));
      for (auto& damage : loaded.damage) all.damage.push_back(std::move(damage));
    }
  }
  return all;
}

}  // namespace

Loaded records_in(std::string bytes, const std::string& name) {
  std::string text;
  try {
    text = without_code_fence(decode_text(std::move(bytes)));
    if (looks_like_json(text)) return {records_from_json(text)};
    if (!has_record_lines(text)) return {records_from_table(text)};
  } catch (const InputError& error) {
    if (!has_record_lines(text)) return {.damage = {fmt::format("{}: {}", name, error.what())}};
  }
  return records_in_lines(text, name);
}

Loaded records_in(const RecordStream::Found& found, const std::string& name) {
  auto damage = found.damage;
  if (damage.empty()) {
    try {
      return {records_from_json(decode_text(found.text), LineNumbers::omitted)};
    } catch (const InputError& error) {
      damage = error.what();
    }
  }
  return {.damage = {fmt::format("{}, {}: {}", name, found.place(), damage)}};
}

bool starts_record_stream(std::string_view bytes) {
  // A watch's intervals must be read together with its first line.
  if (contains(bytes, "\"gpulife-interval/")) return false;
  const auto first = bytes.find("\"gpulife/");
  return first != std::string_view::npos && has_record_lines(bytes) &&
         bytes.find("\"gpulife/", first + 1) != std::string_view::npos;
}

}  // namespace gpulife
