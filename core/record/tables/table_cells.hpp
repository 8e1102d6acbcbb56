#pragma once

#include <map>
#include <string>
#include <string_view>

#include "support/text.hpp"

// Cuts the lines of a hand-kept table into cells.
namespace gpulife {

// A tab, semicolon, comma or pipe; a blank stands for columns aligned with spaces.
inline constexpr std::string_view table_separators = "\t;,| ";

// Trimmed and unquoted. With a blank as separator, `heading_line` and `name_column` place a row
// that has gaps, or blanks inside its name. Throws InputError if that cannot be done.
Strings split_cells(const std::string& line, char separator, const std::string& heading_line = {},
                    std::size_t name_column = 0);

// In gpulife's own table, words on a failure stand in place of a row's times, or below the row.
// This takes them out of the lines from `first` up to `last`, and gives them by their row's line.
// Cells that they stood for become dashes. `count_column` is that of the GPUs.
std::map<std::size_t, std::string> take_failures(Strings& lines, std::size_t first,
                                                 std::size_t last, const std::string& heading_line,
                                                 std::size_t count_column);

// Whether a quoted cell goes on past the end of the line.
bool ends_inside_quotes(const std::string& line, char separator);

}  // namespace gpulife
