#include "report/report.hpp"

#include <fmt/core.h>

#include "support/unicode.hpp"

namespace gpulife {

std::string number_cell(std::optional<double> value) {
  return value ? fmt::format("{:.9f}", *value) : "";
}

std::string with_label(const std::string& labels, std::string_view name, std::string_view value) {
  if (value.empty()) return labels;
  const auto escaped = replace_all(replace_all(printable(value), "\\", "\\\\"), "\"", "\\\"");
  return fmt::format("{}{}{}=\"{}\"", labels, labels.empty() ? "" : ",", name, escaped);
}

Parts Report::parts() const {
  Parts present;
  if (document) present.insert(Part::document);
  if (rows) present.insert(Part::rows);
  if (published_rows) present.insert(Part::published_rows);
  if (json) present.insert(Part::json);
  if (metrics) present.insert(Part::metrics);
  if (toml) present.insert(Part::toml);
  return present;
}

Table table_of(std::string group_heading, const Strings& texts, const Strings& numbers,
               const Strings& last_texts) {
  Table table{std::move(group_heading)};
  for (const auto* titles : {&texts, &numbers, &last_texts}) {
    for (const auto& title : *titles) table.headings.push_back({title, titles == &numbers});
  }
  return table;
}

Strings split_at_commands(std::string_view text) {
  Strings pieces;
  while (true) {
    const auto open = text.find("'gpulife ");
    const auto close = open == std::string_view::npos ? open : text.find('\'', open + 1);
    if (close == std::string_view::npos) break;
    pieces.emplace_back(text.substr(0, open));
    pieces.emplace_back(text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

List& List::add(const Strings& texts) {
  for (const auto& text : texts) items.push_back({text});
  return *this;
}

void append(Document& document, Document more) {
  for (auto& block : more) document.push_back(std::move(block));
}

}  // namespace gpulife
