#pragma once

namespace gpulife {

// A plain rule for "much longer", for single times that show no noise to test against.
struct Margin {
  double ratio = 1;
  double seconds = 0;

  constexpr bool is_exceeded(double usual, double time) const {
    return time > ratio * usual && time > usual + seconds;
  }
};

// A first run that only meets a cold file cache is seldom that much longer.
inline constexpr Margin first_run_margin{.ratio = 1.5, .seconds = 0.1};

}  // namespace gpulife
