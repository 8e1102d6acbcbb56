#include "record/tables/table_cells.hpp"

#include <algorithm>
#include <cctype>
#include <optional>
#include <utility>

#include "support/error.hpp"
#include "support/unicode.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

struct Delimited {
  Strings cells{""};
  bool open_quote = false;
};

// A quote counts only at the start of a cell, so that 19" stays what it is.
Delimited split_delimited(std::string_view line, char separator) {
  Delimited result;
  for (std::size_t at = 0; at < line.size(); ++at) {
    auto& cell = result.cells.back();
    if (result.open_quote && line.substr(at).starts_with("\"\"")) {
      cell += line[at++];
    } else if (line[at] == '"' && (result.open_quote || trim(cell).empty())) {
      result.open_quote = !result.open_quote;
    } else if (line[at] == separator && !result.open_quote) {
      result.cells.emplace_back();
    } else {
      cell += line[at];
    }
  }
  for (auto& cell : result.cells) cell = trim(cell);
  return result;
}

// Undoes Markdown's emphasis and escapes, and the = around a heading in Trac.
std::string without_markup(std::string cell) {
  for (const std::string_view mark : {"**", "__", "`", "*", "="}) {
    if (cell.size() > 2 * mark.size() && cell.starts_with(mark) && cell.ends_with(mark)) {
      cell = trim(cell.substr(mark.size(), cell.size() - 2 * mark.size()));
    }
  }
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at) {
    const bool escape = cell[at] == '\\' && at + 1 < cell.size() &&
                        std::ispunct(static_cast<unsigned char>(cell[at + 1])) != 0;
    text += cell[escape ? ++at : at];
  }
  return replace_all(replace_all(replace_all(text, "&lt;", "<"), "&gt;", ">"), "&amp;", "&");
}

// Markdown's, and the doubled pipes of Trac's wiki.
Strings split_piped(std::string line) {
  line = trim(line);
  if (line.starts_with("||") && line.ends_with("||")) line = replace_all(line, "||", "|");
  auto cells = split(replace_all(line, "\\|", "\n"), '|');
  if (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  if (line.starts_with('|')) cells.erase(cells.begin());
  for (auto& cell : cells) cell = without_markup(trim(replace_all(cell, "\n", "|")));
  return cells;
}

// With the terminal columns that it spans.
struct Word {
  std::string text;
  std::size_t begin = 0;
  std::size_t end = 0;
};

using Words = std::vector<Word>;

bool starts_with_digit(const std::string& text) {
  const auto first = text.find_first_not_of("+-.,");
  return first != std::string::npos && std::isdigit(static_cast<unsigned char>(text[first])) != 0;
}

bool is_time(const std::string& text) {
  return starts_with_digit(text) && !parse_integer(text) &&
         parse_duration(replace_all(text, ",", "."));
}

// A unit, a bracket or a spread belongs to the word before it.
Words words_of(const std::string& line) {
  Words words;
  std::size_t done = 0;  // In bytes.
  for (auto at = line.find_first_not_of(" \t"); at != std::string::npos;) {
    const auto stop = std::min(line.find_first_of(" \t", at), line.size());
    const auto text = line.substr(at, stop - at);
    const auto begin = (words.empty() ? 0 : words.back().end) + at - std::exchange(done, stop);
    const bool adjacent = !words.empty() && words.back().end + 1 == begin;
    const bool continues =
        adjacent && (seconds_per_unit(text) || text == "in" || text == "time" ||
                     contains("([/", text.substr(0, 1)) || text.starts_with("\u00b1"));
    auto& word = continues ? words.back() : words.emplace_back(Word{.begin = begin});
    word.text += (continues ? " " : "") + text;
    word.end = begin + display_width(text);
    at = line.find_first_not_of(" \t", stop);
  }
  return words;
}

// Joins the words of a name such as "my desktop" or "node 7".
void join_name(Words& words, std::size_t name_column) {
  while (name_column + 1 < words.size()) {
    auto& name = words[name_column];
    const auto& next = words[name_column + 1];
    if (name.end + 1 != next.begin || is_time(next.text) || next.text == "-") return;
    name.text += " " + next.text;
    name.end = next.end;
    words.erase(words.begin() + static_cast<std::ptrdiff_t>(name_column) + 1);
  }
}

Strings place_under_headings(const Words& words, const Words& headings) {
  Strings cells(headings.size());
  for (const auto& word : words) {
    const auto overlaps = [&](const Word& heading) {
      return word.begin < heading.end && heading.begin < word.end;
    };
    const auto column =
        static_cast<std::size_t>(std::ranges::find_if(headings, overlaps) - headings.begin());
    if (std::ranges::count_if(headings, overlaps) != 1 || !cells[column].empty()) {
      throw InputError("'" + word.text +
                       "' stands under no single heading, so its column is ambiguous. Line it up, "
                       "or write - in empty cells.");
    }
    cells[column] = word.text;
  }
  return cells;
}

Strings split_aligned(const std::string& line, const std::string& heading_line,
                      std::size_t name_column) {
  auto words = words_of(line);
  const auto headings = words_of(heading_line);
  if (!headings.empty()) {
    const bool has_figures =
        std::ranges::any_of(words, [](const Word& word) { return is_time(word.text); });
    if (!has_figures && words.size() != headings.size() && !contains(trim(line), "  "))
      return {trim(line)};
    const bool spaced_out = contains(trim(line), "  ");
    if (spaced_out || words.size() > headings.size()) join_name(words, name_column);
    if (words.size() < headings.size()) return place_under_headings(words, headings);
  }
  Strings cells;
  for (auto& word : words) cells.push_back(std::move(word.text));
  return cells;
}

// How many of a row's words are its name and its count of GPUs; 0 if the line is no row.
std::size_t words_up_to_count(const Words& words, const Word& heading) {
  const auto count = std::ranges::find(words, heading.end, &Word::end);
  if (count == words.end() || !(count->text == "-" || starts_with_digit(count->text))) return 0;
  const auto blanks_before = count->begin - (count == words.begin() ? 0 : (count - 1)->end);
  // Below a row, "12 of 20 samples" may happen to line up with the counts.
  if (blanks_before < 2 || (count + 1 != words.end() && count[1].text == "of")) return 0;
  return static_cast<std::size_t>(count - words.begin()) + 1;
}

// The words as they stood, and a dash under each heading that is further right.
std::string filled_with_dashes(const Words& words, const Words& headings) {
  std::string line;
  const auto add = [&](const std::string& text, std::size_t begin) {
    line += std::string(begin - std::min(begin, display_width(line)), ' ') + text;
  };
  for (const auto& word : words) add(word.text, word.begin);
  for (const auto& heading : headings) {
    if (heading.begin > words.back().end) add("-", heading.end - 1);
  }
  return line;
}

}  // namespace

std::map<std::size_t, std::string> take_failures(Strings& lines, std::size_t first,
                                                 std::size_t last, const std::string& heading_line,
                                                 std::size_t count_column) {
  constexpr std::size_t indent_below_row = 2;
  const auto headings = words_of(heading_line);
  const auto& count_heading = headings.at(count_column);
  std::map<std::size_t, std::string> failures;
  std::optional<std::size_t> row;
  for (auto at = first; at < last; ++at) {
    auto words = words_of(lines[at]);
    if (words.empty()) {
      row.reset();
    } else if (const auto lead = words_up_to_count(words, count_heading); lead > 0) {
      row = at;
      const auto next = lead < words.size() ? words[lead].text : "";
      if (is_time(next) || next == "-" || next.starts_with('~')) continue;
      for (auto i = lead; i < words.size(); ++i)
        failures[at] = trim(failures[at] + " " + words[i].text);
      words.resize(lead);
      lines[at] = filled_with_dashes(words, headings);
    } else if (row && !words[0].text.starts_with("\u00b1") &&
               (words[0].begin == indent_below_row ||
                (failures.contains(*row) && words[0].begin > count_heading.end))) {
      // A rule takes the line's place, since an empty line would end the rows' group.
      failures[*row] = trim(failures[*row] + " " + trim(std::exchange(lines[at], "--")));
    }
  }
  return failures;
}

Strings split_cells(const std::string& line, char separator, const std::string& heading_line,
                    std::size_t name_column) {
  if (separator == ' ') return split_aligned(line, heading_line, name_column);
  return separator == '|' ? split_piped(line) : split_delimited(line, separator).cells;
}

bool ends_inside_quotes(const std::string& line, char separator) {
  return separator != ' ' && separator != '|' && split_delimited(line, separator).open_quote;
}

}  // namespace gpulife
