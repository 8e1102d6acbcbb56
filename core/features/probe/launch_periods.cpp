#include "features/probe/launch_periods.hpp"

#include <algorithm>
#include <cmath>

#include "compare/summaries/observations.hpp"
#include "features/probe/probe_tuning.hpp"

namespace gpulife {
namespace {

std::optional<Reading> reading_near(const std::vector<Reading>& readings, double at) {
  const auto distance = [&](const Reading& reading) { return std::abs(reading.at - at); };
  const auto nearest = std::ranges::min_element(readings, {}, distance);
  if (nearest == readings.end() || distance(*nearest) > probe_tuning::oldest_reading_seconds)
    return std::nullopt;
  auto state = *nearest;
  state.at = 0;
  return state;
}

LaunchPeriods windows_of(const Sample& sample) {
  const auto* starts = observation_of(sample, {observed::launched_at});
  const auto* host = observation_of(sample, {observed::launch});
  const auto* device = observation_of(sample, {observed::on_device});
  if (starts == nullptr || host == nullptr || device == nullptr) return {};
  const auto count = std::min({starts->values.size(), host->values.size(), device->values.size()});
  LaunchPeriods windows;
  Values host_times;
  Values device_times;
  for (std::size_t i = 0; i < count; ++i) {
    const double begin = starts->values[i - host_times.size()];
    const double seconds = std::max(0.0, starts->values[i] + host->values[i] - begin);
    host_times.push_back(host->values[i]);
    device_times.push_back(device->values[i]);
    if (seconds < probe_tuning::window_seconds && i + 1 < count) continue;
    windows.push_back({sample.started.value_or(0) + begin, seconds, host_times.size(),
                       median(host_times), median(device_times), std::ranges::max(host_times),
                       reading_near(sample.probe.readings, begin + seconds / 2)});
    host_times.clear();
    device_times.clear();
  }
  return windows;
}

// How much would be lost by joining the two.
double unlikeness(const LaunchPeriod& one, const LaunchPeriod& next) {
  const auto apart = [](double a, double b) { return std::abs(std::log((a + 1e-9) / (b + 1e-9))); };
  const auto a = one.state.value_or(Reading());
  const auto b = next.state.value_or(Reading());
  const bool other_company = a.throttles != b.throttles || a.processes != b.processes ||
                             a.performance_state != b.performance_state;
  const bool spiked = is_spike(one.worst_seconds, one.host_seconds) ||
                      is_spike(next.worst_seconds, next.host_seconds);
  return apart(one.host_seconds, next.host_seconds) +
         apart(a.clock_mhz.value_or(0), b.clock_mhz.value_or(0)) / 2 +
         (other_company ? probe_tuning::difference_of_events : 0) +
         (spiked ? probe_tuning::difference_of_events : 0);
}

void join_to(LaunchPeriod& one, const LaunchPeriod& next) {
  const auto launches = one.launches + next.launches;
  const double share = static_cast<double>(next.launches) /
                       static_cast<double>(std::max<std::uint64_t>(1, launches));
  if (next.seconds > one.seconds) one.state = next.state;
  one.seconds = std::max(one.seconds, next.end() - one.begin);
  one.launches = launches;
  one.host_seconds += share * (next.host_seconds - one.host_seconds);
  one.device_seconds += share * (next.device_seconds - one.device_seconds);
  one.worst_seconds = std::max(one.worst_seconds, next.worst_seconds);
}

LaunchPeriods joined(const LaunchPeriods& periods, double tolerance) {
  LaunchPeriods fewer;
  for (const auto& period : periods) {
    if (!fewer.empty() && unlikeness(fewer.back(), period) < tolerance) {
      join_to(fewer.back(), period);
    } else {
      fewer.push_back(period);
    }
  }
  return fewer;
}

LaunchPeriods at_most(std::size_t most, const LaunchPeriods& periods) {
  for (double tolerance = probe_tuning::negligible_difference;;
       tolerance *= probe_tuning::tolerance_step) {
    if (auto fewer = joined(periods, tolerance); fewer.size() <= most) return fewer;
  }
}

// Two significant digits and a half: within 2.5%, and at most 180 bins to a decade.
double bin_of(double seconds) {
  if (seconds < 1e-9) return 0;
  const double per_second = 2 * std::pow(10, 1 - std::floor(std::log10(seconds)));
  return std::round(seconds * per_second) / per_second;
}

// The largest value is kept as it is.
Observation histogram_of(const Observation& one, const Observation& other = {}) {
  std::map<double, std::uint64_t> bins;
  double largest = 0;
  for (const auto* part : {&one, &other}) {
    for (std::size_t i = 0; i < part->values.size(); ++i) {
      bins[bin_of(part->values[i])] += i < part->counts.size() ? part->counts[i] : 1;
      largest = std::max(largest, part->values[i]);
    }
  }
  Observation histogram{one.quantity, one.unit};
  for (const auto& [value, count] : bins) {
    histogram.values.push_back(value);
    histogram.counts.push_back(count);
  }
  if (!bins.empty()) histogram.values.back() = largest;
  return histogram;
}

}  // namespace

bool is_spike(double seconds, double usual) {
  return probe_tuning::spike.is_exceeded(usual, seconds);
}

LaunchPeriods launch_periods_of(const Series& series) {
  LaunchPeriods all;
  for (const auto& sample : series.samples) {
    if (!sample.counts()) continue;
    const auto own = sample.probe.periods.empty()
                         ? joined(windows_of(sample), probe_tuning::negligible_difference)
                         : sample.probe.periods;
    all.insert(all.end(), own.begin(), own.end());
  }
  return all;
}

Sample summarised(Sample sample) {
  sample.probe.periods = at_most(probe_tuning::most_periods_in_interval, windows_of(sample));
  sample.probe.readings.clear();
  std::erase_if(sample.probe.observations,
                [](const Observation& each) { return each.unit != "s"; });
  for (auto& observation : sample.probe.observations) {
    if (observation.skipped.empty()) observation = histogram_of(observation);
  }
  return sample;
}

void fold_into(Sample& total, const Sample& next) {
  for (auto& observation : total.probe.observations) {
    if (const auto* more = observation_of(next, observation.quantity))
      observation = histogram_of(observation, *more);
  }
  total.probe.periods.insert(total.probe.periods.end(), next.probe.periods.begin(),
                             next.probe.periods.end());
  if (total.probe.periods.size() > probe_tuning::most_periods_in_total)
    total.probe.periods = at_most(probe_tuning::periods_after_merging, total.probe.periods);
}

}  // namespace gpulife
