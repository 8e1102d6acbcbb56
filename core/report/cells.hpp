#pragma once

#include <optional>
#include <string>

#include "compare/judgement.hpp"
#include "report/document.hpp"
#include "support/units.hpp"

// The pieces that several views build their tables and charts from.
namespace gpulife {

// Some columns or steps, in the order in which a table or chart shows them.
using Measures = std::vector<Measure>;

inline Measures table_columns() { return {all_columns.begin(), all_columns.end()}; }

// The columns that a bar is stacked from, which is all but Total.
inline Measures stacked_columns() { return {all_columns.begin(), all_columns.end() - 1}; }

inline Strings titles_of(const Measures& measures, Strings before = {}) {
  for (const auto& measure : measures) before.push_back(title_of(measure));
  return before;
}

// A time, or a dash if it was not measured. A spread is shown as a share of the time.
inline Cell time_cell(std::optional<double> seconds, std::optional<double> spread = {}) {
  if (!seconds) return {"-", "", Tone::faint};
  if (!spread || *seconds <= 0) return {format_duration(*seconds)};
  return {format_duration(*seconds), "\u00b1" + format_percent(*spread / *seconds), Tone::plain,
          CellMark::spread};
}

// A cost that cannot be told from zero.
inline Cell noise_cell() { return {"~0", "", Tone::faint, CellMark::within_noise}; }

// The parts that are not empty, with commas between them.
inline std::string with_commas(Strings parts) {
  std::erase(parts, "");
  return join(parts, ", ");
}

inline std::string driver_text(const std::string& driver) {
  return driver.empty() ? "" : "driver " + driver;
}

}  // namespace gpulife
