#pragma once

#include <doctest/doctest.h>

#include "report/formats/formats.hpp"
#include "support/unicode.hpp"

namespace gpulife::testing {

// The report as a terminal of 80 columns shows it. Checks that it has at most so many lines, and
// that only commands to paste are wider.
inline std::string on_one_screen(const Report& report, std::size_t most_lines = 40) {
  auto text = render_terminal(report, {.width = narrowest_terminal});
  INFO(text);
  const auto lines = split(text, '\n');
  CHECK(lines.size() - 1 <= most_lines);
  for (const auto& line : lines) {
    const bool is_command = (line.starts_with("    ") && !contains(trim(line), "  ")) ||
                            trim(line).starts_with("'gpulife ");
    CHECK((is_command || display_width(line) <= narrowest_terminal));
  }
  return text;
}

}  // namespace gpulife::testing
