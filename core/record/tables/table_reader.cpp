#include "record/tables/table_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "record/facts/driver_version.hpp"
#include "record/json/reading_tuning.hpp"
#include "record/note_kind.hpp"
#include "record/record.hpp"
#include "record/record_time.hpp"
#include "record/series_key.hpp"
#include "record/tables/row_label.hpp"
#include "record/tables/table_cells.hpp"
#include "record/tables/table_layout.hpp"
#include "record/tables/table_numbers.hpp"
#include "record/tables/unread_parts.hpp"
#include "record/text/series_text.hpp"
#include "support/dates.hpp"
#include "support/error.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// Reads a table's `started` column. Whether 1/2/2026 is in January or in February is learned from
// the column's other dates.
class DateReader {
 public:
  // Call for every cell of the column before reading any.
  void learn_from(const std::string& cell);

  // Unix time; nothing for an empty cell. Throws InputError for what is ambiguous or no date.
  std::optional<double> time_in(const std::string& cell) const;

 private:
  bool day_first_ = false;
  bool month_first_ = false;
};

void DateReader::learn_from(const std::string& cell) {
  const bool fits_day_first = parse_date(cell, DayOrder::day_first).has_value();
  const bool fits_month_first = parse_date(cell, DayOrder::month_first).has_value();
  day_first_ |= fits_day_first && !fits_month_first;
  month_first_ |= fits_month_first && !fits_day_first;
}

std::optional<double> DateReader::time_in(const std::string& cell) const {
  if (means_nothing(cell)) return std::nullopt;
  auto order = DayOrder::unknown;
  if (day_first_ != month_first_) order = day_first_ ? DayOrder::day_first : DayOrder::month_first;
  if (const auto time = parse_date(cell, order)) return time;
  const auto* cause = parse_date(cell, DayOrder::day_first)
                          ? "is ambiguous: the day or the month could come first"
                          : "is not a date";
  throw InputError(fmt::format("'{}' {}. Write it like 2026-01-31 14:00.", cell, cause));
}

// One row of a table after its cells were read, and before it becomes a series of a record.
struct TableRow {
  Facts texts;          // Under the names of gpulife's CSV.
  std::string caption;  // The last line of prose above it.
  Sample sample;
  std::optional<double> first_build_seconds;
  std::optional<double> started;   // Unix time.
  bool comma_was_assumed = false;  // Nothing in the table showed what a comma in a time means.
};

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
  if (row.first_build_seconds) {
    // A table does not say how it divides among Compilation, Kernel and Launch.
    const Sample whole{.table = {{{Column::compilation, *row.first_build_seconds}}}};
    series.first_build = {stop_reason::runs, {whole}};
  }
  const auto outcome = lower(text("status"));
  if (!outcome.empty() && outcome != status::ok && outcome != status::interrupted) {
    series.samples.push_back({.status = outcome, .failure = Failure{.described = text("failure")}});
  }
  return series;
}

// Makes a series of the row, in a new record or in that of the run which it names.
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
  const auto* module = kernel_module_of(series.backend, series.platform);
  if (const auto version = fact(row.texts, "kernel_module"); module != nullptr && !version.empty())
    records.back().node.facts[std::string(module->fact)] = version;
  records.back().series.push_back(std::move(series));
}

struct NumberedRow {
  std::size_t line = 0;  // From 1.
  Strings cells;
  std::string caption;  // The last line of prose above it.
  std::string name;     // From the lines above, where a name too long for its column stands.
};

const NoteKind later_table_unread{
    "later-table-unread",
    "A further table, from line {} on, was left out. Put it in a file of its own.",
    {Privacy::harmless},
    NoteKind::Coverage::gap};

// A spread that follows its time, as in "3.8 ± 0.1", is part of a row.
bool has_only_spreads(const std::string& text) {
  const auto sign = text.find("\u00b1");
  if (sign == std::string::npos || contains(text, "s ")) return false;
  auto before = text.substr(0, sign);
  if (before.ends_with(' ')) before.pop_back();
  return before.empty() || !contains("0123456789s", before.substr(before.size() - 1));
}

// Rules, comments, and spreads on a line of their own.
bool is_decoration(const std::string& line) {
  const auto text = trim(line.substr(std::min(line.size(), line.find_first_not_of("| \t"))));
  return text.find_first_not_of("-=+:|_~`;,\" \t") == std::string::npos || has_only_spreads(text) ||
         text.starts_with("# ");
}

class TableReader {
 public:
  explicit TableReader(const std::string& text)
      : lines_(split(text, '\n')), layout_(find_layout(lines_)), times_(layout_.separator) {}

  Records read() {
    if (layout_.separator == ' ') join_wrapped_captions();
    if (layout_.separator == ' ' && layout_.texts.contains("gpus")) find_failures();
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
    for (auto& note : unread_.notes(layout_)) notes_.push_back(std::move(note));
    for (auto& record : records)
      record.notes.insert(record.notes.end(), notes_.begin(), notes_.end());
    return records;
  }

 private:
  // What follows a pasted report's table is prose, unless another report was pasted there.
  void look_for_further_table(std::size_t at) {
    const auto further = [&](const std::string& line) {
      return split_list(line, ' ') == split_list(lines_[layout_.line], ' ');
    };
    while (at < lines_.size() && !further(lines_[at])) ++at;
    if (at < lines_.size()) notes_.push_back(later_table_unread(at + 1));
  }

  // A caption stands above the headings, and its further lines are indented.
  void join_wrapped_captions() {
    const auto indent = [&](std::size_t at) { return lines_[at].find_first_not_of(' '); };
    for (std::size_t heading = 2; heading < lines_.size(); ++heading) {
      if (lines_[heading] != lines_[layout_.line]) continue;
      auto& caption = lines_[heading - 1];
      for (auto at = heading - 1; at > 0 && indent(heading - 1) == indent(heading) + 2; --at) {
        if (trim(lines_[at - 1]).empty() || contains(trim(caption), "  ")) break;
        caption = std::exchange(lines_[at - 1], "") + " " + trim(caption);
      }
    }
  }

  // Only a report of gpulife's has the legend, and failures in words.
  void find_failures() {
    const auto line_with = [&](std::string_view opening) {
      const auto opens = [&](const std::string& line) { return line.starts_with(opening); };
      return static_cast<std::size_t>(std::ranges::find_if(lines_, opens) - lines_.begin());
    };
    const auto legend = line_with(table_legend_opening);
    if (legend == lines_.size()) return;
    const auto title = line_with(table_title_opening);
    failures_ = take_failures(lines_, title < layout_.line ? title : 0, legend,
                              lines_[layout_.line], layout_.texts.at("gpus"));
  }

  // A group without any times has no headings, and so may stand above the first ones.
  std::size_t first_line_of_rows() const {
    if (failures_.empty() || failures_.begin()->first > layout_.line) return layout_.line + 1;
    auto at = failures_.begin()->first;
    while (at > 1 && !trim(lines_[at - 1]).empty()) --at;
    return std::max<std::size_t>(at, 1);
  }

  // However many words it has, a line between a blank one and the headings is no row.
  bool is_caption(std::size_t at) const {
    return layout_.separator == ' ' && at + 1 < lines_.size() &&
           (lines_[at + 1] == lines_[layout_.line] || failures_.contains(at + 1)) &&
           trim(lines_[at - 1]).empty() && !contains(trim(lines_[at]), "  ");
  }

  // Amid aligned rows, a line that names no API is a long name or the rest of a wrapped cell.
  bool is_part_of_row(std::size_t at) const {
    Facts label;
    take_label_from_heading(trim(lines_[at]), label);
    return layout_.separator == ' ' && label.empty() && !trim(lines_[at - 1]).empty();
  }

  // Beyond every row if there is none.
  std::size_t name_column() const {
    return layout_.machine.empty() ? layout_.texts.at("machine") : longest_table_row;
  }

  void note_times_above() {
    // In a report of gpulife's, the times above the table are only those of its answer.
    const bool is_report = std::ranges::any_of(
        lines_, [](const std::string& line) { return line.starts_with(table_legend_opening); });
    for (std::size_t at = 0; at < layout_.line && !is_report; ++at)
      unread_.add_line_if_timed(at + 1, lines_[at]);
  }

  // Fits the cells to the headings, and notes what of them is left out.
  bool take_as_row(Strings& cells, std::size_t number, bool lacks_line_end) {
    const bool has_cells = cells.size() > 1;
    const bool is_row = fit_to_headings(cells, lacks_line_end);
    if (has_cells) unread_.look_at_columns(layout_, cells);
    if (is_row) return true;
    if (has_cells) {
      unread_.add_line(number);
    } else {
      unread_.add_line_if_timed(number, cells[0]);
    }
    return false;
  }

  std::vector<NumberedRow> data_rows() {
    std::vector<NumberedRow> rows;
    std::pair<std::size_t, std::string> name;  // With its line.
    std::string caption = layout_.line > 0 ? lines_[layout_.line - 1] : "";
    note_times_above();
    for (auto at = first_line_of_rows(); at < lines_.size(); ++at) {
      if (lines_[at].starts_with(table_legend_opening)) {
        look_for_further_table(at);
        break;
      }
      if (is_decoration(lines_[at]) && !failures_.contains(at)) continue;
      const auto number = at + 1;
      try {
        auto cells = is_caption(at) ? Strings{trim(lines_[at])} : cells_from(at);
        if (is_heading(cells, lines_[at]) || take_units(cells) || is_increment(cells)) continue;
        if (cells.size() == 1 && at + 1 < lines_.size()) {
          if (is_part_of_row(at)) {
            name = {number, cells[0]};
          } else {
            caption = cells[0];
          }
          unread_.add_line_if_timed(number, cells[0]);
          continue;
        }
        if (!take_as_row(cells, number, at + 1 == lines_.size())) continue;
        rows.push_back(
            {number, std::move(cells), caption, name.first + 1 == number ? name.second : ""});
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
        throw InputError(
            "a quote is never closed; the file may be truncated. Close it, or copy the file "
            "again.");
      line += " " + lines_[at];
    }
    if (line.size() >= longest_table_row)
      throw InputError("it is too long for a row. Check its quotes.");
    return split_cells(line, layout_.separator, lines_[layout_.line], name_column());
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
    const auto& name = layout_.machine.empty() ? cells[name_column()] : layout_.machine;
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
    if (const auto failure = failures_.find(row.line - 1); failure != failures_.end()) {
      result.texts["status"] = status::error;
      result.texts["failure"] = failure->second;
    }
    for (const auto& column : layout_.times) {
      try {
        const auto seconds = times_.seconds_in(row.cells[column.position], column.unit);
        if (!seconds) continue;
        result.comma_was_assumed |= times_.assumes_decimal_comma(row.cells[column.position]);
        if (const auto* step = std::get_if<Step>(&column.measure)) {
          result.sample.seconds[*step] = *seconds;
        } else if (const auto* sum = std::get_if<Column>(&column.measure)) {
          result.sample.table.column_seconds[*sum] = *seconds;
        } else {
          result.first_build_seconds = seconds;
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
    for (const auto& name : {layout_.machine, row.name, fmt::format("line {}", row.line)}) {
      if (result.texts["machine"].empty()) result.texts["machine"] = name;
    }
    return result;
  }

  Strings lines_;
  TableLayout layout_;
  std::map<std::size_t, std::string> failures_;  // By the line of their row, from 0.
  TimeReader times_;
  DateReader dates_;
  UnreadParts unread_;
  Notes notes_;  // Of the whole table.
};

}  // namespace

Records records_from_table(const std::string& text) {
  auto plain = text;
  for (const char* blank : {"\u00a0", "\u202f", "\u2009"}) plain = replace_all(plain, blank, " ");
  return TableReader(replace_all(plain, "\u200b", "")).read();
}

}  // namespace gpulife
