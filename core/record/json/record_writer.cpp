#include <algorithm>
#include <nlohmann/json.hpp>

#include "record/json/record_fields.hpp"
#include "record/json/record_json.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

using OrderedJson = nlohmann::ordered_json;

// Builds the JSON object of a type that record_fields.hpp lists.
struct FieldWriter {
  OrderedJson json = OrderedJson::object();

  template <class Value>
  void operator()(const char* key, Value& value, auto... /*privacy*/) {
    if (value != Value{}) always(key, value);
  }
  void always(const char* key, auto& value, auto... /*privacy*/) { json[key] = encode(value); }
  void required(const char* key, auto& value, auto... /*privacy*/) { always(key, value); }
  void signed_number(const char* key, double& value) { always(key, value); }

  void notes(const char* texts_key, const char* ids_key, Notes& notes) {
    auto texts = texts_of(notes);
    (*this)(texts_key, texts);
    if (std::ranges::any_of(notes, [](const Note& note) { return !note.id.empty(); }))
      always(ids_key, notes);
  }

  static std::string key_text(const std::string& key) { return key; }
  static std::string key_text(auto step_or_column) { return std::string(name_of(step_or_column)); }

  template <class Value>
  static OrderedJson encode(Value& value) {
    FieldWriter writer;
    if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::string>) {
      writer.json = value;
    } else if constexpr (requires { &Value::from_record; }) {
      writer.json = value.name();
    } else if constexpr (requires { value.has_value(); }) {
      writer.json = value ? encode(*value) : OrderedJson();
    } else if constexpr (requires { typename Value::key_type; }) {
      for (auto& [key, entry] : value) writer.json[key_text(key)] = encode(entry);
    } else if constexpr (requires { value.begin(); }) {
      writer.json = OrderedJson::array();
      for (auto& element : value) writer.json.push_back(encode(element));
    } else {
      fields(writer, value);
    }
    return std::move(writer.json);
  }
};

// Takes a copy: the list of fields also serves the reader, so it takes no const.
std::string line_of(const char* format, auto value) {
  for (auto& finding : value.findings) finding.fix = whole_fix(finding);
  FieldWriter writer;
  writer.json["format"] = format;
  fields(writer, value);
  auto line = writer.json.dump(-1, ' ', true, OrderedJson::error_handler_t::replace) + '\n';
  // A driver's text may hold Open MPI's tag, at which a reader of a launcher's output would cut.
  return replace_all(std::move(line), "]<std", "]\\u003cstd");
}

}  // namespace

std::string to_json(const Record& record) { return line_of("gpulife/1", record); }

std::string to_json(WatchInterval interval) {
  return line_of(interval_format, std::move(interval));
}

}  // namespace gpulife
