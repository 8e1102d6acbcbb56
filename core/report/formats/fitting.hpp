#pragma once

#include <string_view>
#include <vector>

#include "report/document.hpp"

// How text and tables are made to fit a terminal's width. Nothing is ever cut off.
namespace gpulife {

// Breaks printable text at blanks, or inside a word that is wider than the line. Quoted words stay
// together if they fit a line. A quoted command always does, so its line may be too wide.
Strings wrap_text(std::string_view text, std::size_t width);

// A table with the room that each column gets. Cells that are wider than that wrap.
struct FittedTable {
  Table table;
  std::vector<std::size_t> widths;
  std::vector<std::size_t> gaps;  // The blanks after each column.
};

// Gives up as little as it must, in this order: a column that the title repeats, the length of
// text columns, headings of one line, the blank before a time's unit, and one of the blanks between
// figures. If the table is still too wide, it becomes several, which all begin with its first
// column.
std::vector<FittedTable> fit_table(Table table, std::size_t width);

}  // namespace gpulife
