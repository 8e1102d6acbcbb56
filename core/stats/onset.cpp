#include "stats/onset.hpp"

#include <algorithm>
#include <numeric>

#include "stats/stats_tuning.hpp"

namespace gpulife {
namespace {

// The slope between two levels. `last_low` is still on the first, and `first_high` on the second.
struct Ramp {
  std::size_t last_low = 0;
  std::size_t first_high = 1;
  double height = 0;
  double explained = 0;  // Of the values' sum of squares.
};

// The values then rise from 0 to 1, with no peak before their last low one.
void normalise_rise(Values& values) {
  const double first = values.front();
  const double height = values.back() - first;
  for (double& value : values) value = (value - first) / height;
  const auto last_low = std::find_if(values.rbegin(), values.rend(),
                                     [](double value) { return value < share_still_at_old_level; });
  std::replace_if(
      last_low, values.rend(), [](double value) { return value > share_of_earlier_peak; }, 0);
}

// Each ramp is a regression on a shape that goes from 0 to 1. Running sums make it one step each.
Ramp best_ramp(Values values) {
  const double centre = mean(values);
  for (double& value : values) value -= centre;
  const auto count = static_cast<double>(values.size());
  Ramp best;
  for (std::size_t low = 0; low + 1 < values.size(); ++low) {
    double above = std::reduce(values.begin() + static_cast<std::ptrdiff_t>(low) + 1, values.end());
    double weighted = 0;
    for (std::size_t high = low + 1; high < values.size(); ++high) {
      const auto width = static_cast<double>(high - low);
      const double rest = count - 1 - static_cast<double>(high);
      above -= values[high];
      weighted += width * values[high];
      const double sum = (width + 1) / 2 + rest;
      const double squares = (width + 1) * (2 * width + 1) / (6 * width) + rest;
      const double products = weighted / width + above;
      const double height = products / (squares - sum * sum / count);
      if (height > 0 && height * products > best.explained)
        best = {low, high, height, height * products};
    }
  }
  return best;
}

}  // namespace

Onset onset_in(Values values) {
  if (values.front() == values.back()) return {values.size() - 1};
  normalise_rise(values);
  const auto ramp = best_ramp(values);
  for (auto at = ramp.last_low + 1; at <= ramp.first_high; ++at) {
    if (values[at] - values[at - 1] >= share_of_sudden_change * ramp.height) return {at};
  }
  return {ramp.last_low + 1, ramp.first_high == ramp.last_low + 1};
}

}  // namespace gpulife
