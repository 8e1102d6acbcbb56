#pragma once

#include <functional>

#include "compare/comparison.hpp"
#include "report/document.hpp"

// The parts of a comparison's default report, which has room for the largest changes only.
namespace gpulife {

// The longest of these documents that fits one screen. `room` is a number of a table's rows.
Document short_comparison(const std::function<Document(std::size_t room)>& with_room);

// What the parts had no room for. The report's last lines say so.
struct LeftOut {
  std::size_t failed_series = 0;
  std::size_t slower_rows = 0;
  std::size_t open_rows = 0;  // These may be slower.
  std::size_t other_rows = 0;
  std::size_t differences = 0;
  std::size_t growths = 0;
};

// Failures, the largest changes and the whole times, in one table. There are several comparisons
// if several drivers are set against one.
Table short_change_table(const std::vector<const Comparison*>& comparisons, std::size_t room,
                         LeftOut& left_out);

Block short_differences(const Comparison& comparison, std::size_t room, LeftOut& left_out);
Block differences_block(const Comparison& comparison, const std::vector<Difference>& shown);

List short_growth_list(const Comparison& comparison, std::size_t room, LeftOut& left_out);

// The rule of the verdicts, what was left out, and how to see it.
Paragraph closing_lines(const Comparison& comparison, const LeftOut& left_out);

}  // namespace gpulife
