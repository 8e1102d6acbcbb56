#pragma once

#include <algorithm>

namespace gpulife {

// A plain rule for "much longer", for single times that show no noise to test against.
struct Margin {
  double ratio = 1;
  double seconds = 0;

  // The longest time that is still within both the ratio and the seconds.
  constexpr double longest(double usual) const { return std::max(ratio * usual, usual + seconds); }
  constexpr bool is_exceeded(double usual, double time) const { return time > longest(usual); }
};

}  // namespace gpulife
