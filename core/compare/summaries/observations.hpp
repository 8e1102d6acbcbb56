#pragma once

#include "compare/margin.hpp"
#include "record/series.hpp"
#include "stats/statistics.hpp"

// A probe's observations, summed up over the samples that count.
namespace gpulife {

// Null if the sample has no values of it.
const Observation* observation_of(const Sample& sample, const Quantity& quantity);

// The median of the sample's values.
std::optional<double> seconds_of(const Sample& sample, const Quantity& quantity);

// The evidence for a comparison: each sample's median, or with fewer than three samples the medians
// of consecutive blocks of their values.
Values values_of(const Series& series, const Quantity& quantity);

// Over all values of all samples.
std::optional<double> pooled_quantile(const Series& series, const Quantity& quantity,
                                      double fraction);
std::uint64_t pooled_count(const Series& series, const Quantity& quantity);

// Those that are times, in the order in which they were first observed.
std::vector<Quantity> timed_quantities(const Series& series);

// "first touch, 16 MiB", "launch and sync after 1.00 s"
std::string name_of(const Quantity& quantity);

// One quantity in one series. The rules for probes set two of these against each other.
struct Timing {
  const Series* series = nullptr;
  Quantity quantity;

  double median() const { return pooled_quantile(*series, quantity, 0.5).value_or(0); }
};

// Whether `slow` exceeds `fast` by the margin, both usually and at best, with the middle halves of
// their values apart.
bool clearly_slower(const Timing& slow, const Timing& fast, const Margin& margin);

}  // namespace gpulife
