#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "record/json/record_fields.hpp"
#include "record/json/record_json.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// Writes the types that record_fields.hpp lists straight to text. A tree of JSON values would take
// several times as long, and ten times the memory.
class FieldWriter {
 public:
  template <class Value>
  void operator()(const char* key, Value& value, auto... /*privacy*/) {
    if (value != Value{}) always(key, value);
  }
  void always(std::string_view key, auto& value, auto... /*privacy*/) {
    write_text(key);
    line_.back() = ':';
    write(value);
  }
  void required(const char* key, auto& value, auto... /*privacy*/) { always(key, value); }
  void signed_number(const char* key, double& value) { always(key, value); }

  void notes(const char* texts_key, const char* ids_key, Notes& notes) {
    auto texts = texts_of(notes);
    (*this)(texts_key, texts);
    if (std::ranges::any_of(notes, [](const Note& note) { return !note.id.empty(); }))
      always(ids_key, notes);
  }

  // Takes a copy: the list of fields also serves the reader, so it takes no const.
  static std::string line_of(std::string format, auto value) {
    for (auto& finding : value.findings) finding.fix = whole_fix(finding);
    FieldWriter writer;
    writer.line_ = "{";
    writer.always("format", format);
    fields(writer, value);
    writer.close('}');
    writer.line_.back() = '\n';
    return std::move(writer.line_);
  }

 private:
  static std::string_view key_text(const std::string& key) { return key; }
  static std::string_view key_text(auto step_or_column) { return name_of(step_or_column); }

  void write_text(std::string_view text) {
    const auto is_plain = [](char each) {
      return each >= ' ' && each <= '~' && each != '"' && each != '\\' && each != '<';
    };
    if (std::all_of(text.begin(), text.end(), is_plain)) {
      ((line_ += '"') += text) += '"';
    } else {
      using Json = nlohmann::ordered_json;
      // A driver's text may hold Open MPI's tag, at which a reader of a launcher's output cuts.
      line_ += replace_all(Json(text).dump(-1, ' ', true, Json::error_handler_t::replace), "]<std",
                           "]\\u003cstd");
    }
    line_ += ',';
  }

  // A whole number keeps its ".0", so that other programs read it as the same type.
  void write_number(double number) {
    const auto start = line_.size();
    fmt::format_to(std::back_inserter(line_), FMT_COMPILE("{}"), number);
    if (line_.find_first_of(".e", start) == std::string::npos) line_ += ".0";
    if (!std::isfinite(number)) line_.replace(start, std::string::npos, "null");
    line_ += ',';
  }

  void close(char bracket) {
    if (line_.back() == ',') line_.pop_back();
    (line_ += bracket) += ',';
  }

  template <class Value>
  void write(Value& value) {
    if constexpr (std::is_same_v<Value, double>) {
      write_number(value);
    } else if constexpr (std::is_integral_v<Value>) {
      (line_ += fmt::to_string(value)) += ',';
    } else if constexpr (std::is_same_v<Value, std::string>) {
      write_text(value);
    } else if constexpr (requires { &Value::from_record; }) {
      write_text(value.name());
    } else if constexpr (requires { value.has_value(); }) {
      if (value) return write(*value);
      line_ += "null,";
    } else if constexpr (requires { typename Value::key_type; }) {
      line_ += '{';
      for (auto& [key, entry] : value) always(key_text(key), entry);
      close('}');
    } else if constexpr (requires { value.begin(); }) {
      line_ += '[';
      for (auto& element : value) write(element);
      close(']');
    } else {
      line_ += '{';
      fields(*this, value);
      close('}');
    }
  }

  std::string line_;  // Each value ends with a comma, until a bracket or colon takes its place.
};

}  // namespace

std::string to_json(const Record& record) { return FieldWriter::line_of("gpulife/1", record); }

std::string to_json(WatchInterval interval) {
  return FieldWriter::line_of(interval_format, std::move(interval));
}

}  // namespace gpulife
