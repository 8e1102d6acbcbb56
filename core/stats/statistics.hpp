#pragma once

#include <vector>

// Descriptive statistics. None takes an empty list.
namespace gpulife {

// Measured numbers, usually seconds, in the order in which they were taken.
using Values = std::vector<double>;

// Interpolates linearly between ranks, as NumPy and R do by default.
double quantile(Values values, double fraction);
double median(Values values);
double mean(const Values& values);
// Of an even number of values, the lower middle one.
double lower_median(Values values);

// A standard deviation from the lower quartile of the gaps between values, after Rousseeuw and
// Croux's Qn. Unlike the MAD it stays small even where half of a fleet is slow.
double robust_scatter(const Values& values);

// Of a sample; 0 for a single value.
double variance(const Values& values);

// Half the distance between the quartiles.
double spread(const Values& values);

// How far the median of so many values strays, judging by their spread.
double median_standard_error(const Values& values);

// Of the least-squares line.
double slope(const Values& x, const Values& y);

inline double share_of(std::size_t part, std::size_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace gpulife
