#include "report/formats/formats.hpp"
#include "support/unicode.hpp"

namespace gpulife {
namespace {

std::string toml_comment(const std::string& comment) {
  std::string text;
  for (const auto& line : split_list(comment, '\n')) text += "# " + printable(line) + "\n";
  return text;
}

std::string toml_value(int number) { return std::to_string(number); }

std::string toml_value(const std::string& text) {
  return '"' + replace_all(replace_all(printable(text), "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string toml_value(Strings texts) {
  for (auto& text : texts) text = toml_value(text);
  return "[" + join(texts, ", ") + "]";
}

}  // namespace

std::string render_toml(const Report& report, const Medium&) {
  std::string text;
  for (const auto& [comment, settings, array] : report.toml()) {
    text += (text.empty() ? "" : "\n") + toml_comment(comment);
    if (!array.empty()) text += "[[" + array + "]]\n";
    for (const auto& setting : settings) {
      if (!setting.comment.empty()) text += "\n" + toml_comment(setting.comment);
      if (setting.key.empty()) continue;
      const auto write = [](const auto& value) { return toml_value(value); };
      text += setting.key + " = " + std::visit(write, setting.value) + "\n";
    }
  }
  return text;
}

}  // namespace gpulife
