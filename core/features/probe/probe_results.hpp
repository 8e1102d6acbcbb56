#pragma once

#include "compare/margin.hpp"
#include "compare/summaries/observations.hpp"
#include "record/record.hpp"

// What the transfer and memory probes found, for their rules and their tables alike.
namespace gpulife {

// The series of one workload on one device, through one platform.
using DeviceSeries = std::vector<const Series*>;
std::vector<DeviceSeries> probed_devices(const std::vector<Series>& all, std::string_view workload);

// "CUDA, GPU 2 (0000:12:00.0)"
std::string probed_title(const Series& series);

// The timings of this name, from the smallest size or gap up.
std::vector<Timing> timings_named(const Series& series, std::string_view name);

std::optional<double> metric_of(const Series& series, const std::string& name);

// "41.7 GB/s"
std::string bandwidth_text(const Timing& copy);

// The share of the copies' pages by NUMA node; empty if that is not known.
std::map<int, double> page_shares(const Series& series);
// For a bound series: whether the pages are known to have landed on another node.
bool pages_strayed(const Series& series);

// The same copy or operation, timed once where it is slow and once where it is fast.
struct Penalty {
  Timing slow;
  Timing fast;

  double factor() const { return slow.median() / fast.median(); }
  // Enough fresh processes on each side that the luck of one cannot explain it.
  bool repeated() const;
};

// What a device's copies lose through the place where the program runs.
struct Placements {
  const Series* best_node = nullptr;  // Null unless several nodes were measured.
  std::optional<Penalty> unbound;     // Against the best node.
  std::optional<Penalty> worst_node;
  std::optional<Penalty> hidden;  // Against visible neighbours.
};
Placements placements_of(const DeviceSeries& transfers);

// Against the quickest like device on the same platform, each at its best placement.
std::optional<Penalty> penalty_against_peers(const DeviceSeries& transfers,
                                             const std::vector<DeviceSeries>& all);

// What an operation costs for each further MB of an allocation; nothing if it does not clearly
// grow.
std::optional<double> cost_per_untouched_mb(const Series& series, std::string_view operation);

// One kind of memory, with the seconds of a launch plus a read-back at the largest size that all
// kinds reached. The ranking puts the quickest first.
struct MemoryChoice {
  const Series* series = nullptr;
  double round_trip = 0;
};
std::vector<MemoryChoice> memory_ranking(const DeviceSeries& kinds);

}  // namespace gpulife
