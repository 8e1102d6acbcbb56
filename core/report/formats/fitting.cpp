#include "report/formats/fitting.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

#include "support/unicode.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// Printable text has no control character, so these can stand for blanks that are no breaks.
constexpr char blank_in_command = '\x1f';
constexpr char blank_in_phrase = '\x1e';

bool is_word_letter(std::string_view text, std::size_t at) {
  return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
}

bool is_time_unit_at(std::string_view text, std::size_t at) {
  auto end = at;
  while (is_word_letter(text, end)) ++end;
  return at > 1 && end > at && text[at - 1] == ' ' &&
         std::isdigit(static_cast<unsigned char>(text[at - 2])) != 0 &&
         seconds_per_unit(std::string(text.substr(at, end - at)));
}

std::string with_times_joined(std::string text, std::string_view joint) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_time_unit_at(text, at)) text.replace(at - 1, 1, joint);
  }
  return text;
}

// The text at the same length, with only those blanks left at which a line should end.
std::string with_breaks_marked(std::string_view text) {
  auto pieces = split_at_commands(text);
  for (std::size_t i = 1; i < pieces.size(); i += 2)
    std::ranges::replace(pieces[i], ' ', blank_in_command);
  auto marked = with_times_joined(join(pieces, "'"), {&blank_in_phrase, 1});
  for (auto open = marked.find('\''); open != std::string::npos;
       open = marked.find('\'', open + 1)) {
    if (open > 0 && marked[open - 1] != ' ' && marked[open - 1] != '(') continue;
    const auto close = marked.find('\'', open + 1);
    if (close == std::string::npos || is_word_letter(marked, close + 1)) continue;
    for (; open < close; ++open) {
      if (marked[open] == ' ') marked[open] = blank_in_phrase;
    }
  }
  return marked;
}

// Where the first line of the marked text ends, if `fitting` bytes of it fit.
std::size_t line_end(std::string_view marked, std::size_t fitting) {
  const auto found = [](std::size_t at) { return at != std::string_view::npos && at > 0; };
  const auto line = marked.substr(0, fitting + 1);
  if (found(line.rfind(' '))) return line.rfind(' ');
  if (found(line.find(blank_in_command)) || marked.starts_with("'gpulife\x1f"))
    return std::min(marked.find(' ', 1), marked.size());
  if (found(line.rfind(blank_in_phrase))) return line.rfind(blank_in_phrase);
  // A path or a list of hosts reads best when it is broken after one of its parts.
  const auto part = marked.substr(0, fitting).find_last_of("/,");
  return found(part) && 2 * part > fitting ? part + 1 : fitting;
}

// One way to set a table.
struct TableStyle {
  std::size_t narrowest_text = 24;
  bool wraps_headings = false;
  bool joins_units = false;
  std::size_t gap_before_figures = 2;
};

// From the most readable to the narrowest.
constexpr std::array table_styles{TableStyle{},
                                  TableStyle{24, true},
                                  TableStyle{14, true},
                                  TableStyle{14, true, true},
                                  TableStyle{14, true, true, 1},
                                  TableStyle{7, true, true, 1}};

std::size_t longest_word(const std::string& text) {
  std::size_t longest = 0;
  for (const auto& word : split(text, ' ')) longest = std::max(longest, display_width(word));
  return longest;
}

std::size_t total_width(const FittedTable& fitted) {
  return std::accumulate(fitted.widths.begin(), fitted.widths.end(),
                         std::accumulate(fitted.gaps.begin(), fitted.gaps.end(), std::size_t{0}));
}

FittedTable at_full_width(Table table, const TableStyle& style, std::size_t width) {
  FittedTable fitted{std::move(table)};
  const auto& headings = fitted.table.headings;
  for (std::size_t i = 0; i < headings.size(); ++i) {
    const auto title = printable(headings[i].text);
    const bool may_wrap = style.wraps_headings && headings[i].numeric;
    fitted.widths.push_back(may_wrap ? longest_word(title) : display_width(title));
    if (i > 0) fitted.gaps.push_back(headings[i].numeric ? style.gap_before_figures : 2);
  }
  fitted.gaps.push_back(0);
  for (auto& row : fitted.table.rows) {
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
      for (auto* text : {&row.cells[i].text, &row.cells[i].detail}) {
        if (style.joins_units && headings.at(i).numeric) *text = with_times_joined(*text, "");
        fitted.widths.at(i) =
            std::max(fitted.widths.at(i), std::min(display_width(printable(*text)), width));
      }
    }
  }
  return fitted;
}

// Narrows the widest columns until the table fits. False if it still does not.
bool narrow_columns(FittedTable& fitted, std::size_t width, std::size_t narrowest,
                    bool also_figures = false) {
  while (total_width(fitted) > width) {
    std::size_t* widest = nullptr;
    for (std::size_t i = 0; i < fitted.widths.size(); ++i) {
      auto& each = fitted.widths[i];
      const auto& heading = fitted.table.headings[i];
      const bool can_shrink =
          each > narrowest &&
          (also_figures || (!heading.numeric && each > longest_word(heading.text)));
      if (can_shrink && (widest == nullptr || each > *widest)) widest = &each;
    }
    if (widest == nullptr) return false;
    --*widest;
  }
  return true;
}

// The table without the columns from `first` up to `end`.
Table without_columns(Table table, std::size_t first, std::size_t end) {
  const auto erase = [&](auto& items) {
    const auto place = [&](std::size_t at) {
      return items.begin() + static_cast<std::ptrdiff_t>(std::min(at, items.size()));
    };
    items.erase(place(first), place(end));
  };
  erase(table.headings);
  for (auto& row : table.rows) erase(row.cells);
  return table;
}

// The first part takes as many columns as fit in the most readable style.
std::vector<FittedTable> split_table(const Table& table, std::size_t width) {
  const auto count = table.headings.size();
  auto end = count;
  FittedTable first;
  do {
    first = at_full_width(without_columns(table, --end, count), {}, width);
  } while (!narrow_columns(first, width, TableStyle().narrowest_text, /*also_figures=*/end == 2));
  auto rest = without_columns(table, 1, end);
  std::erase_if(rest.rows, [](const Row& row) { return row.cells.size() < 2; });
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    if (table.rows[i].cells.size() > end) first.table.rows[i].message = {};
  }
  if (rest.rows.empty()) return {first};
  auto parts = fit_table(std::move(rest), width);
  parts.insert(parts.begin(), std::move(first));
  return parts;
}

}  // namespace

Strings wrap_text(std::string_view text, std::size_t width) {
  constexpr std::size_t most_bytes_per_column = 8;  // This bounds the work on marks of no width.
  const auto marked = with_breaks_marked(text);
  Strings lines;
  do {
    auto end = fitting_prefix(text.substr(0, most_bytes_per_column * (width + 1)), width).size();
    if (end < text.size())
      end = line_end(std::string_view(marked).substr(marked.size() - text.size()), end);
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(end + (text.substr(end).starts_with(' ') ? 1 : 0));
  } while (!text.empty());
  return lines;
}

std::vector<FittedTable> fit_table(Table table, std::size_t width) {
  if (table.title_tells_first_column && total_width(at_full_width(table, {}, width)) > width) {
    table = without_columns(std::move(table), 0, 1);
    table.title_tells_first_column = false;
  }
  for (const auto& style : table_styles) {
    auto fitted = at_full_width(table, style, width);
    if (narrow_columns(fitted, width, style.narrowest_text, table.headings.size() <= 2))
      return {std::move(fitted)};
  }
  return split_table(table, width);
}

}  // namespace gpulife
