#include "stats/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/stats_tuning.hpp"

namespace gpulife {

double quantile(Values values, double fraction) {
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const auto place = static_cast<std::size_t>(rank);
  const double& below = values.at(place);  // It holds its value once nth_element has run.
  const auto rest = values.begin() + static_cast<std::ptrdiff_t>(place) + 1;
  std::ranges::nth_element(values, rest - 1);
  const double above = rest == values.end() ? below : *std::min_element(rest, values.end());
  return std::lerp(below, above, rank - static_cast<double>(place));
}

double median(Values values) { return quantile(std::move(values), 0.5); }

double lower_median(Values values) {
  const auto middle = values.begin() + (std::ssize(values) - 1) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

double robust_scatter(const Values& values) {
  constexpr double to_standard_deviation = 2.219;
  const auto count = values.size();
  if (count < 3) return 0;
  // Each value against those some places on: all pairs of a few, and an even share of many.
  const auto farthest = (count - 1) / 2;
  const auto strides = std::min(farthest, most_gaps_for_scatter / count + 2);
  Values gaps;
  for (std::size_t stride = 1; stride <= strides; ++stride) {
    for (std::size_t i = 0; i < count; ++i)
      gaps.push_back(std::abs(values[i] - values[(i + stride * farthest / strides) % count]));
  }
  const auto quartile = gaps.begin() + std::max<std::ptrdiff_t>(std::ssize(gaps) / 4, 1) - 1;
  std::ranges::nth_element(gaps, quartile);
  return to_standard_deviation * *quartile;
}

double mean(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(const Values& values) {
  if (values.size() < 2) return 0;
  const double centre = mean(values);
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return squares / static_cast<double>(values.size() - 1);
}

double spread(const Values& values) {
  return (quantile(values, 0.75) - quantile(values, 0.25)) / 2;
}

double median_standard_error(const Values& values) {
  // For normal noise the spread is 0.6745 sigma, and the median strays 1.2533 times as far as the
  // mean.
  return 1.2533 * (spread(values) / 0.6745) / std::sqrt(static_cast<double>(values.size()));
}

double slope(const Values& x, const Values& y) {
  const double x_centre = mean(x);
  const double y_centre = mean(y);
  double products = 0;
  double squares = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    products += (x[i] - x_centre) * (y[i] - y_centre);
    squares += (x[i] - x_centre) * (x[i] - x_centre);
  }
  return squares == 0 ? 0 : products / squares;
}

}  // namespace gpulife
