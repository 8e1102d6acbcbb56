#pragma once

#include "record/record.hpp"
#include "stats/statistics.hpp"

namespace gpulife::testing {

// A series in which one step took these times, and no other was measured.
inline Series series_with(Step step, const Values& times, int gpus = 1) {
  Series series{.backend = "cuda", .platform = "CUDA", .driver = "1.0", .gpus = gpus};
  for (const double seconds : times) {
    const int round = static_cast<int>(series.samples.size()) + 1;
    series.samples.push_back({.round = round, .seconds = {{step, seconds}}});
  }
  return series;
}

}  // namespace gpulife::testing
