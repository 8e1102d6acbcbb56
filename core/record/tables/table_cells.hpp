#pragma once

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

// Whether a quoted cell goes on past the end of the line.
bool ends_inside_quotes(const std::string& line, char separator);

}  // namespace gpulife
