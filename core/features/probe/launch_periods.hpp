#pragma once

#include "record/series.hpp"

// Back-to-back launches, condensed so that days of them fit in constant memory.
namespace gpulife {

// The periods of one series, in the order of time.
using LaunchPeriods = std::vector<LaunchPeriod>;

// Whether one launch stands far out from a usual time.
bool is_spike(double seconds, double usual);

// Over the samples that count, in order.
LaunchPeriods launch_periods_of(const Series& series);

// With a histogram and a few periods in place of its single launches and readings.
Sample summarised(Sample sample);

// Adds a summarised sample to another, which stays within a fixed size.
void fold_into(Sample& total, const Sample& next);

}  // namespace gpulife
