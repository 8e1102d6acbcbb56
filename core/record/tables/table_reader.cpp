#include "record/tables/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "record/json/reading_tuning.hpp"
#include "record/tables/table_cells.hpp"
#include "record/tables/table_dates.hpp"
#include "record/tables/table_layout.hpp"
#include "record/tables/table_numbers.hpp"
#include "record/tables/table_row.hpp"
#include "record/text/series_text.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

struct NumberedRow {
  std::size_t line = 0;  // From 1.
  Strings cells;
  std::string caption;  // The last line of prose above it.
};

// Rules, comments, and spreads on a line of their own.
bool is_decoration(const std::string& line) {
  const auto text = trim(line.substr(std::min(line.size(), line.find_first_not_of("| \t"))));
  const bool only_spreads = contains(text, "\u00b1") && !contains(text, "s ");
  return text.find_first_not_of("-=+:|_~`;,\" \t") == std::string::npos || only_spreads ||
         text.starts_with("# ");
}

class TableReader {
 public:
  explicit TableReader(const std::string& text)
      : lines_(split(text, '\n')), layout_(find_layout(lines_)), times_(layout_.separator) {}

  Records read() {
    const auto rows = data_rows();
    for (const auto& row : rows) {
      for (const auto& column : layout_.times) times_.learn_from(row.cells[column.position]);
      if (layout_.texts.contains("started")) dates_.learn_from(row.cells[layout_.texts["started"]]);
    }
    Records records;
    for (const auto& row : rows) add_table_row(records, interpret(row));
    if (records.empty()) {
      throw InputError("the table has headings but no rows; it may be truncated. Copy it again.");
    }
    return records;
  }

 private:
  std::vector<NumberedRow> data_rows() {
    std::vector<NumberedRow> rows;
    std::string caption = layout_.line > 0 ? lines_[layout_.line - 1] : "";
    for (std::size_t at = layout_.line + 1; at < lines_.size(); ++at) {
      if (lines_[at].starts_with(table_legend_opening)) break;
      if (is_decoration(lines_[at])) continue;
      const auto number = at + 1;
      try {
        auto cells = cells_from(at);
        if (is_heading(cells, lines_[at]) || take_units(cells) || is_increment(cells)) continue;
        if (cells.size() == 1 && at + 1 < lines_.size()) {
          caption = cells[0];
        } else if (fit_to_headings(cells, at + 1 == lines_.size())) {
          rows.push_back({number, std::move(cells), caption});
        }
      } catch (const InputError& error) {
        throw InputError(fmt::format("line {}: {}", number, error.what()));
      }
    }
    return rows;
  }

  // Moves `at` on if a quoted cell spans lines.
  Strings cells_from(std::size_t& at) const {
    auto line = lines_[at];
    while (line.size() < longest_table_row && ends_inside_quotes(line, layout_.separator)) {
      if (++at == lines_.size())
        throw InputError("a quote is never closed; the file may be truncated.");
      line += " " + lines_[at];
    }
    if (line.size() >= longest_table_row)
      throw InputError("it is too long for a row. Check its quotes.");
    return split_cells(line, layout_.separator, lines_[layout_.line], layout_.texts.at("machine"));
  }

  bool is_heading(const Strings& cells, const std::string& line) const {
    return cells == layout_.headings || line == lines_[layout_.line];
  }

  // A row of nothing but units, under the headings.
  bool take_units(const Strings& cells) {
    const auto unit_of = [&](const TimeColumn& column) -> std::optional<double> {
      if (column.position >= cells.size()) return std::nullopt;
      auto text = cells[column.position];
      std::erase_if(text, [](char letter) { return contains("()[]", {&letter, 1}); });
      return seconds_per_unit(text);
    };
    if (!std::ranges::all_of(layout_.times,
                             [&](const auto& column) { return unit_of(column).has_value(); }))
      return false;
    for (auto& column : layout_.times) column.unit = unit_of(column);
    return true;
  }

  // False for a row that holds no times and says nothing of why, as a footnote does.
  bool fit_to_headings(Strings& cells, bool lacks_line_end) const {
    auto width = layout_.headings.size();
    while (layout_.headings[width - 1].empty()) --width;
    while (cells.size() > width && cells.back().empty()) cells.pop_back();
    if (cells.size() > layout_.headings.size()) {
      throw InputError(fmt::format(
          "it has {} cells under {} headings, so they are ambiguous.{}", cells.size(), width,
          layout_.separator == ',' ? " With decimal commas, separate the cells by semicolons."
                                   : " Remove the extra ones."));
    }
    const bool is_prose = cells.size() == 1 && contains(cells[0], " ");
    const auto& last = layout_.times.back();
    const bool lost_its_unit =
        last.position + 1 == cells.size() && !last.unit && parse_number(cells.back());
    if ((cells.size() < width || lost_its_unit) && lacks_line_end && !is_prose) {
      throw InputError("the last row stops short, so the file is truncated. Copy it again.");
    }
    cells.resize(layout_.headings.size());
    const auto& name = cells[layout_.texts.at("machine")];
    if (lower(name) == name_of(Column::total))
      throw InputError("a row of totals would be ranked as a machine. Remove or rename it.");
    const bool has_times = std::ranges::any_of(
        layout_.times, [&](const TimeColumn& column) { return !cells[column.position].empty(); });
    return (has_times || layout_.texts.contains("status") || name.ends_with(')')) && !is_prose;
  }

  // A count such as +1 marks the cost of one more GPU, which is derived from the other rows.
  bool is_increment(const Strings& cells) const {
    const auto gpus = layout_.texts.find("gpus");
    return gpus != layout_.texts.end() && gpus->second < cells.size() &&
           cells[gpus->second].starts_with('+');
  }

  TableRow interpret(const NumberedRow& row) const {
    TableRow result{.caption = row.caption};
    for (const auto& [name, position] : layout_.texts) result.texts[name] = row.cells[position];
    for (const auto& column : layout_.times) {
      try {
        const auto seconds = times_.seconds_in(row.cells[column.position], column.unit);
        if (!seconds) continue;
        result.comma_was_assumed |= times_.assumes_decimal_comma(row.cells[column.position]);
        if (const auto* step = std::get_if<Step>(&column.measure)) {
          result.sample.seconds[*step] = *seconds;
        } else {
          result.sample.table.column_seconds[std::get<Column>(column.measure)] = *seconds;
        }
      } catch (const InputError& error) {
        throw InputError(
            fmt::format("line {}, column {}: {}", row.line, column.heading, error.what()));
      }
    }
    try {
      result.started = dates_.time_in(fact(result.texts, "started"));
    } catch (const InputError& error) {
      throw InputError(fmt::format("line {}, column started: {}", row.line, error.what()));
    }
    if (result.texts["machine"].empty()) result.texts["machine"] = fmt::format("line {}", row.line);
    return result;
  }

  Strings lines_;
  TableLayout layout_;
  TimeReader times_;
  DateReader dates_;
};

}  // namespace

Records records_from_table(const std::string& text) {
  auto plain = text;
  for (const char* blank : {"\u00a0", "\u202f", "\u2009"}) plain = replace_all(plain, blank, " ");
  return TableReader(replace_all(plain, "\u200b", "")).read();
}

}  // namespace gpulife
