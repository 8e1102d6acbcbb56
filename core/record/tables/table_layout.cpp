#include "record/tables/table_layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "record/json/reading_tuning.hpp"
#include "record/tables/row_label.hpp"
#include "record/tables/table_cells.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

Strings heading_words(const std::string& heading) {
  auto text = lower(heading);
  std::ranges::replace_if(
      text,
      [](char letter) {
        return contains("()[]{}/_,:#*-\n", {&letter, 1});
      },
      ' ');
  auto words = split_list(text, ' ');
  std::erase_if(words, [](const std::string& word) { return word == "in" || word == "time"; });
  return words;
}

std::optional<TimeColumn> time_column(const std::string& heading, std::size_t position) {
  auto words = heading_words(heading);
  TimeColumn column{.position = position, .heading = heading};
  if (words.size() > 1) column.unit = seconds_per_unit(words.back());
  if (column.unit) words.pop_back();
  if (words.size() == 2 && words[0] == "step") {
    const auto step = find_named(all_steps, words[1]);
    if (step) column.measure = *step;
    return step ? std::optional(column) : std::nullopt;
  }
  if (words == Strings{"first", "build"}) {
    column.measure = FirstBuildHeading{};
    return column;
  }
  // A unit that is not understood leaves the cells to give theirs.
  const bool odd_unit = words.size() == 2 && heading.find_first_of("([") != std::string::npos;
  const auto name = odd_unit ? words[0] : join(words, "");
  const auto found = find_named(all_columns, name);
  if (found) column.measure = *found;
  return found ? std::optional(column) : std::nullopt;
}

std::string text_column(const std::string& heading) {
  const auto name = join(heading_words(heading), "_");
  if (name == "host" || name == "node") return "alias";
  if (name == "n") return "samples";
  const Strings known{"machine",   "backend",       "platform",      "driver",      "gpus",
                      "samples",   "status",        "device",        "device_type", "cache",
                      "condition", "hiding",        "label",         "started",     "run_id",
                      "failure",   "kernel_module", "calls_not_seen"};
  return contains(known, name) ? name : "";
}

TableLayout layout_of(const std::string& line, std::size_t number, char separator) {
  TableLayout layout{
      .line = number, .separator = separator, .headings = split_cells(line, separator)};
  for (std::size_t position = 0; position < layout.headings.size(); ++position) {
    const auto& heading = layout.headings[position];
    if (auto column = time_column(heading, position)) layout.times.push_back(std::move(*column));
    if (auto name = text_column(heading); !name.empty()) layout.texts.emplace(name, position);
  }
  if (const auto alias = layout.texts.extract("alias"))
    layout.texts.emplace("machine", alias.mapped());
  return layout;
}

// The title may be wrapped over several lines.
std::string machine_named_above(const Strings& lines, std::size_t heading_line) {
  std::string paragraph;
  for (auto at = heading_line; at-- > 0;) {
    const auto line = trim(lines[at]);
    paragraph = line.empty() ? "" : join({line, paragraph}, " ");
    if (auto name = machine_in_title(paragraph); !name.empty()) return name;
  }
  return {};
}

void check_layout(TableLayout& layout) {
  for (const auto& column : layout.times) {
    if (std::ranges::count(layout.times, column.measure, &TimeColumn::measure) > 1) {
      throw InputError(fmt::format(
          "line {}: two columns are headed '{}', which is ambiguous. Rename or remove one.",
          layout.line + 1, column.heading));
    }
  }
  if (!layout.texts.contains("machine") && layout.machine.empty()) {
    throw InputError(
        fmt::format("line {}: no column names the rows. Give one the heading 'Machine', or copy "
                    "the report's title too.",
                    layout.line + 1));
  }
}

}  // namespace

TableLayout find_layout(const Strings& lines) {
  const auto score = [](const TableLayout& layout) {
    return layout.times.empty() ? 0 : layout.times.size() + layout.texts.size();
  };
  TableLayout best;
  for (std::size_t number = 0; number < std::min(lines.size(), lines_searched_for_headings);
       ++number) {
    if (lines[number].size() > longest_heading_line) continue;
    for (const char separator : table_separators) {
      auto layout = layout_of(lines[number], number, separator);
      // Blanks part the words of prose too, and of any padded table.
      const bool plausible =
          separator != ' ' || (lines[number].find_first_of(";|,") == std::string::npos &&
                               2 * score(layout) >= layout.headings.size());
      if (plausible && score(layout) > score(best)) best = std::move(layout);
    }
  }
  if (score(best) < 2) {
    throw InputError(
        "it is neither a gpulife record nor a table with headings such as Machine, Setup and "
        "Cleanup. Records come from 'gpulife -o FILE'.");
  }
  if (!best.texts.contains("machine")) best.machine = machine_named_above(lines, best.line);
  check_layout(best);
  return best;
}

}  // namespace gpulife
