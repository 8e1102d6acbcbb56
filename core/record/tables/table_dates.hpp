#pragma once

#include <optional>
#include <string>

#include "support/dates.hpp"

namespace gpulife {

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

}  // namespace gpulife
