#pragma once

#include <array>
#include <optional>
#include <vector>

#include "model/step.hpp"

namespace gpulife {

// What a summary needs of a sample that counts. Unlike a Sample, it allocates nothing.
struct WallTimes {
  std::array<std::optional<double>, all_steps.size()> steps;
  std::optional<double> total;
};

using SeriesTimes = std::vector<WallTimes>;

// As for a Sample.
inline std::optional<double> seconds_of(const WallTimes& times, Step step) {
  return times.steps.at(index_of(step));
}

inline std::optional<double> seconds_of(const WallTimes& times, Column column) {
  const bool whole_life = seconds_of(times, Step::spawn) && seconds_of(times, Step::exit);
  if (column == Column::total && (times.total || !whole_life)) return times.total;
  std::optional<double> sum;
  for (const Step step : all_steps) {
    if (column != Column::total && column_of(step) != column) continue;
    if (const auto seconds = seconds_of(times, step)) sum = sum.value_or(0) + *seconds;
  }
  return sum;
}

}  // namespace gpulife
