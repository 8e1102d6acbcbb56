#include "stats/shift.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpulife {
namespace {

Values logarithms(Values times) {
  for (double& time : times) time = std::log(ratio_of(time, 1));
  return times;
}

// In a few noisy times, std::sort mostly waits for branches that the processor guessed wrong. This
// insertion sort has none that depend on the times, and no place waits for the one before it.
void sort_times(Values& times) {
  constexpr std::size_t most_to_insert = 48;  // Its work grows with the square of the count.
  if (times.size() > most_to_insert) return std::sort(times.begin(), times.end());
  for (std::size_t next = 1; next < times.size(); ++next) {
    const double added = times[next];
    for (std::size_t i = next; i > 0; --i)
      times[i] = std::max(times[i - 1], std::min(times[i], added));
    times[0] = std::min(times[0], added);
  }
}

// An estimate on the logarithmic scale, from `count` samples or runs.
struct Centre {
  double value = 0;
  double variance = 0;
  double degrees = 0;
  double count = 0;

  double scatter() const { return std::sqrt(variance * count); }
  void raise_scatter_to(double floor) { variance = std::max(variance, floor * floor / count); }
};

Level trimmed_mean(Values sorted) {
  const auto trimmed = sorted.size() / fewest_to_trim;
  const auto count = static_cast<double>(sorted.size());
  const auto kept = static_cast<double>(sorted.size() - 2 * trimmed);
  const double low = sorted[trimmed];
  const double high = sorted[sorted.size() - 1 - trimmed];
  std::fill_n(sorted.begin(), trimmed, low);
  std::fill_n(sorted.rbegin(), trimmed, high);
  return {.centre = (mean(sorted) * count - static_cast<double>(trimmed) * (low + high)) / kept,
          .variance = kept < 2 ? 0 : variance(sorted) * (count - 1) / (kept * (kept - 1)),
          .samples = sorted.size()};
}

Centre centre_of_samples(const Level& run) {
  const auto kept = run.samples - 2 * (run.samples / fewest_to_trim);
  Centre centre{run.centre, run.variance, static_cast<double>(kept - 1),
                static_cast<double>(run.samples)};
  centre.raise_scatter_to(run.samples < fewest_to_trim ? floor_of_few_samples : floor_of_samples);
  return centre;
}

// Runs are never trimmed: there are few, and each is already a robust summary.
Centre centre_of_runs(const Levels& runs) {
  Values centres;
  Values own_variances;
  for (const auto& run : runs) {
    centres.push_back(run.centre);
    own_variances.push_back(centre_of_samples(run).variance);
  }
  const auto count = static_cast<double>(runs.size());
  Centre centre{mean(centres), variance(centres) / count, count - 1, count};
  centre.raise_scatter_to(std::sqrt(floor_of_runs * floor_of_runs + mean(own_variances)));
  return centre;
}

// With Welch and Satterthwaite's degrees of freedom.
Shift difference(const Centre& old_centre, const Centre& new_centre, double drift = 0) {
  const double total = old_centre.variance + new_centre.variance + drift * drift;
  const auto weight = [&](const Centre& centre) {
    return std::pow(centre.variance / total, 2) / std::max(1.0, centre.degrees);
  };
  return {.estimate = new_centre.value - old_centre.value,
          .error = std::sqrt(total),
          .degrees = std::clamp(1 / (weight(old_centre) + weight(new_centre)), fewest_degrees,
                                most_degrees),
          .lasting_error = drift};
}

Shift shift_between_samples(const Level& old_run, const Level& new_run, const Noise& noise) {
  const auto centre = [&](const Level& run) {
    auto result = centre_of_samples(run);
    if (run.samples == 1) result.raise_scatter_to(noise.single_sample.value_or(0));
    return result;
  };
  const auto drift = [&](const Level& run) {
    if (noise.peers > 0 || run.samples == 1) return 0.0;
    const double excess = run.samples < fewest_to_trim ? 0 : centre(run).scatter() - quiet_scatter;
    return std::max(noise.least_drift, std::min(excess, noise.most_drift));
  };
  auto shift =
      difference(centre(old_run), centre(new_run), std::hypot(drift(old_run), drift(new_run)));
  if (old_run.samples == 1 || new_run.samples == 1)
    shift.estimate = std::log(ratio_of(new_run.median, old_run.median));
  return shift;
}

Shift shift_between_runs(const Levels& old_runs, const Levels& new_runs) {
  auto old_centre = centre_of_runs(old_runs);
  auto new_centre = centre_of_runs(new_runs);
  // A lone run is taken to drift as the other side's runs do.
  if (old_runs.size() == 1) old_centre.raise_scatter_to(new_centre.scatter());
  if (new_runs.size() == 1) new_centre.raise_scatter_to(old_centre.scatter());
  return difference(old_centre, new_centre);
}

}  // namespace

double ratio_of(double seconds, double reference) {
  return std::max(seconds, clock_resolution) / std::max(reference, clock_resolution);
}

double scatter_of(const Level& run) { return centre_of_samples(run).scatter(); }

Level level_of(Values times) {
  if (times.empty()) return {};
  sort_times(times);
  const double middle = std::lerp(times[(times.size() - 1) / 2], times[times.size() / 2], 0.5);
  // What is trimmed is never read, and logarithms are slow.
  const auto trimmed = times.size() / fewest_to_trim;
  for (auto i = trimmed; i + trimmed < times.size(); ++i)
    times[i] = std::log(ratio_of(times[i], 1));
  auto level = trimmed_mean(std::move(times));
  level.median = middle;
  return level;
}

Shift shift_between(const Levels& old_runs, const Levels& new_runs, const Noise& noise) {
  auto shift = old_runs.size() == 1 && new_runs.size() == 1
                   ? shift_between_samples(old_runs[0], new_runs[0], noise)
                   : shift_between_runs(old_runs, new_runs);
  if (noise.peers > 0) {
    shift.error = std::max(shift.error.value_or(0), noise.among_peers);

    shift.degrees = std::min(static_cast<double>(noise.peers) + degrees_beyond_peers, most_degrees);
  }
  const auto is_single = [](const Levels& runs) {
    return runs.size() == 1 && runs[0].samples == 1;
  };
  if (!noise.single_sample && (is_single(old_runs) || is_single(new_runs))) shift.error.reset();
  return shift;
}

Shift shift_within_pairs(const Values& old_times, const Values& new_times) {
  auto differences = logarithms(new_times);
  const auto old_logs = logarithms(old_times);
  std::ranges::transform(differences, old_logs, differences.begin(), std::minus<>());
  std::ranges::sort(differences);
  auto centre = centre_of_samples(trimmed_mean(differences));
  if (differences.size() < 2) return {.estimate = centre.value};
  const bool few = differences.size() < fewest_pairs_without_floor;
  // A difference holds the noise of two samples. Its own degrees count once no floor stands in.
  if (few) centre.raise_scatter_to(std::sqrt(2.0) * floor_of_few_samples);
  return {centre.value, std::sqrt(centre.variance), few ? fewest_degrees : centre.degrees};
}

Values holm_adjusted(const Values& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  Values adjusted(p_values.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, p_values[order[rank]] * static_cast<double>(order.size() - rank));
    adjusted[order[rank]] = std::min(1.0, highest);
  }
  return adjusted;
}

}  // namespace gpulife
