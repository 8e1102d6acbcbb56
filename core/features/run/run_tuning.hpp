#pragma once

#include "compare/margin.hpp"

// The tuned numbers of the notes under the lifecycle table. Times are in seconds.
namespace gpulife::run_tuning {

// One sample shows no noise, so only a large excess over the later ones is told.
inline constexpr Margin slow_first_sample{.ratio = 2, .seconds = 0.05};
// A user would not notice a shorter wait for the list of devices.
inline constexpr double least_slow_first_contact = 0.5;

}  // namespace gpulife::run_tuning
