#include "features/probe/probe_results.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/probe/probe_tuning.hpp"
#include "findings/evidence.hpp"
#include "record/text/series_text.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

std::optional<Penalty> copy_penalty(const Series* slow, const Series* fast,
                                    const Margin& margin = probe_tuning::slow_placement) {
  std::optional<Penalty> worst;
  if (slow == nullptr || fast == nullptr) return worst;
  for (const auto& quantity : timed_quantities(*slow)) {
    const Penalty penalty{{slow, quantity}, {fast, quantity}};
    if (quantity.name == observed::pinning || !clearly_slower(penalty.slow, penalty.fast, margin))
      continue;
    if (!worst || penalty.factor() > worst->factor()) worst = penalty;
  }
  return worst;
}

double copying_seconds(const Series* series) {
  double sum = 0;
  for (const auto& quantity : timed_quantities(*series)) {
    if (quantity.name != observed::pinning) sum += Timing{series, quantity}.median();
  }
  return sum;
}

}  // namespace

std::vector<DeviceSeries> probed_devices(const std::vector<Series>& all,
                                         std::string_view workload) {
  std::vector<DeviceSeries> devices;
  for (const auto& series : all) {
    if (series.condition.workload != workload || series.devices.empty()) continue;
    const auto known = std::ranges::find_if(devices, [&](const DeviceSeries& each) {
      return same_platform(*each[0], series) &&
             each[0]->condition.device == series.condition.device;
    });
    (known == devices.end() ? devices.emplace_back() : *known).push_back(&series);
  }
  return devices;
}

std::string probed_title(const Series& series) {
  return backend_title(series.backend) +
         (series.devices.empty() ? "" : ", " + device_title(series.devices[0]));
}

std::vector<Timing> timings_named(const Series& series, std::string_view name) {
  std::vector<Timing> timings;
  for (const auto& quantity : timed_quantities(series)) {
    if (quantity.name == name) timings.push_back({&series, quantity});
  }
  sort_by(timings, [](const Timing& each) {
    return std::pair(each.quantity.bytes, each.quantity.gap_seconds);
  });
  return timings;
}

std::optional<double> metric_of(const Series& series, const std::string& name) {
  std::optional<double> highest;
  for (const auto& sample : series.samples) {
    const auto found = sample.metrics.find(name);
    if (sample.counts() && found != sample.metrics.end())
      highest = std::max(highest.value_or(found->second.value), found->second.value);
  }
  return highest;
}

std::string bandwidth_text(const Timing& copy) {
  const double rate =
      static_cast<double>(copy.quantity.bytes) / std::max(1e-9, copy.median()) / 1e9;
  if (rate < 0.9995) return fmt::format("{:.3g} MB/s", rate * 1e3);
  return fmt::format("{:.{}f} GB/s", rate, rate < 9.995 ? 2 : 1);
}

std::map<int, double> page_shares(const Series& series) {
  constexpr std::string_view marker = "_pages_on_node.";
  std::map<int, double> shares;
  double whole = 0;
  for (const auto& sample : series.samples) {
    for (const auto& [name, metric] : sample.metrics) {
      const auto at = name.find(marker);
      const auto node =
          at == std::string::npos ? std::nullopt : parse_integer(name.substr(at + marker.size()));
      if (!node || metric.value <= 0) continue;
      shares[*node] += metric.value;
      whole += metric.value;
    }
  }
  for (auto& entry : shares) entry.second /= whole;
  return shares;
}

bool pages_strayed(const Series& series) {
  auto shares = page_shares(series);
  return series.condition.numa_node && !shares.empty() &&
         shares[*series.condition.numa_node] < probe_tuning::least_share_on_bound_node;
}

bool Penalty::repeated() const {
  return std::min(counted_samples(*slow.series), counted_samples(*fast.series)) >=
         probe_tuning::least_repeats;
}

Placements placements_of(const DeviceSeries& transfers) {
  const Series* unbound = nullptr;
  const Series* among_neighbours = nullptr;
  DeviceSeries bound;
  for (const auto* series : transfers) {
    if (timed_quantities(*series).empty() || pages_strayed(*series)) continue;
    if (series->condition.numa_node) {
      bound.push_back(series);
    } else {
      (series->condition.hide ? unbound : among_neighbours) = series;
    }
  }
  Placements placements{.hidden = copy_penalty(unbound, among_neighbours)};
  if (bound.size() < 2) return placements;
  sort_by(bound, copying_seconds);
  placements.best_node = bound.front();
  placements.unbound = copy_penalty(unbound != nullptr ? unbound : among_neighbours, bound.front());
  placements.worst_node = copy_penalty(bound.back(), bound.front());
  return placements;
}

std::optional<Penalty> penalty_against_peers(const DeviceSeries& transfers,
                                             const std::vector<DeviceSeries>& all) {
  const auto quickest = [](DeviceSeries some) {
    std::erase_if(some, [](const Series* series) { return timed_quantities(*series).empty(); });
    return some.empty() ? nullptr : std::ranges::min(some, {}, copying_seconds);
  };
  DeviceSeries peers;
  for (const auto& other : all) {
    const bool alike = same_platform(*other[0], *transfers[0]) &&
                       device_model(*other[0]) == device_model(*transfers[0]);
    if (alike && other[0] != transfers[0]) peers.insert(peers.end(), other.begin(), other.end());
  }
  return copy_penalty(quickest(transfers), quickest(peers), probe_tuning::slow_against_peer);
}

std::optional<double> cost_per_untouched_mb(const Series& series, std::string_view operation) {
  const auto timings = timings_named(series, operation);
  if (timings.size() < 2 ||
      !clearly_slower(timings.back(), timings.front(), probe_tuning::grows_with_allocation))
    return std::nullopt;
  Values megabytes;
  Values seconds;
  for (const auto& timing : timings) {
    megabytes.push_back(static_cast<double>(timing.quantity.bytes) / 1e6);
    seconds.push_back(timing.median());
  }
  return variance(megabytes) > 0 ? std::optional(slope(megabytes, seconds)) : std::nullopt;
}

std::vector<MemoryChoice> memory_ranking(const DeviceSeries& kinds) {
  std::uint64_t bytes = UINT64_MAX;
  for (const auto* series : kinds) {
    const auto launches = timings_named(*series, observed::launch);
    if (!launches.empty()) bytes = std::min(bytes, launches.back().quantity.bytes);
  }
  std::vector<MemoryChoice> ranking;
  for (const auto* series : kinds) {
    const double seconds = Timing{series, {observed::launch, bytes}}.median() +
                           Timing{series, {observed::read_back, bytes}}.median();
    if (seconds > 0) ranking.push_back({series, seconds});
  }
  sort_by(ranking, &MemoryChoice::round_trip);
  return ranking;
}

}  // namespace gpulife
