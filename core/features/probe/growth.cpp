#include "features/probe/growth.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/summaries/observations.hpp"
#include "features/probe/probe_tuning.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

struct Resource {
  const char* name;
  const char* observed_as;
  probe_tuning::GrowthLimits limits;
};

constexpr std::array resources{
    Resource{"host memory", observed::host_memory, probe_tuning::growth_in_bytes},
    Resource{"device memory", observed::free_device_memory, probe_tuning::growth_in_bytes},
    Resource{"descriptors", observed::descriptors, probe_tuning::growth_in_handles},
    Resource{"threads", observed::threads, probe_tuning::growth_in_handles},
    Resource{"time", observed::cycle, probe_tuning::growth_in_seconds}};

// Noise only ever adds to a time, so there the least of a block counts.
Values block_levels(const Values& values, bool is_time) {
  const auto size = std::ssize(values) / (probe_tuning::judged_blocks + 1);
  Values levels;
  for (auto begin = values.end() - probe_tuning::judged_blocks * size; begin != values.end();
       begin += size) {
    const Values block(begin, begin + size);
    levels.push_back(is_time ? std::ranges::min(block) : median(block));
  }
  return levels;
}

// A leak rises from each block to the next; a step, however late, rises only once or twice.
void judge_growth(Growth& growth, const Values& used, const Resource& resource) {
  const bool is_time = std::string_view(resource.observed_as) == observed::cycle;
  const auto levels = block_levels(used, is_time);
  const double rise = levels.back() - levels[0];
  bool steady = rise > (is_time ? probe_tuning::least_rise_of_time * levels[0] : 0);
  for (std::size_t i = 1; i < levels.size(); ++i)
    steady &= levels[i] - levels[i - 1] >= probe_tuning::least_share_of_rise * rise;
  if (!steady) {
    const bool grew = !is_time && levels.back() - used.front() >= resource.limits.noticeable;
    growth.kind = grew ? Growth::Kind::one_off : Growth::Kind::none;
    return;
  }
  const auto cycles_between = (levels.size() - 1) * (used.size() / (levels.size() + 1));
  growth.per_cycle = rise / static_cast<double>(cycles_between);
  growth.kind =
      growth.per_cycle < resource.limits.noticeable ? Growth::Kind::slight : Growth::Kind::leak;
  if (growth.per_cycle >= resource.limits.serious) growth.kind = Growth::Kind::serious_leak;
}

}  // namespace

std::string Growth::amount_text(double amount) const {
  if (amount < 0) return "-" + amount_text(-amount);
  if (amount == 0) return "0";
  if (unit == "B") return format_bytes(static_cast<std::uint64_t>(std::round(amount)));
  return unit == "s" ? format_duration(amount) : fmt::format("{:.3g}", amount);
}

std::vector<Growth> growths_of(const Series& series) {
  const auto sample = std::ranges::find_if(series.samples, &Sample::counts);
  std::vector<Growth> growths;
  for (const auto& resource : resources) {
    const auto* seen =
        sample == series.samples.end() ? nullptr : observation_of(*sample, {resource.observed_as});
    if (seen == nullptr) continue;
    auto used = seen->values;
    Growth growth{resource.name, seen->unit};
    growth.is_device_memory = seen->quantity.name == observed::free_device_memory;
    if (growth.is_device_memory) std::ranges::transform(used, used.begin(), std::negate<>());
    for (const double value : used) growth.over_first.push_back(value - used.front());
    if (used.size() >= probe_tuning::least_cycles) judge_growth(growth, used, resource);
    growths.push_back(std::move(growth));
  }
  return growths;
}

}  // namespace gpulife
