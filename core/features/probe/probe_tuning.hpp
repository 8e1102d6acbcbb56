#pragma once

#include <cstddef>
#include <cstdint>

#include "compare/margin.hpp"

// The tuned numbers of the probes. Times are in seconds.
namespace gpulife::probe_tuning {

// --- The work of one worker. Repeats are few, since fresh processes repeat it again.
inline constexpr int timed_copies = 5;
inline constexpr int lives_per_size = 3;
inline constexpr std::uint32_t round_trips = 5;
inline constexpr std::uint32_t atomic_launches = 3;
// The kernel's work stays the same as an allocation grows, so that only its size is to blame.
inline constexpr std::uint64_t most_touched_bytes = 1U << 20U;
// A histogram, in which many threads meet at each word.
inline constexpr std::uint32_t atomic_adds = 65536;
inline constexpr std::uint32_t atomic_bins = 256;
// A quick driver need not use up the budget to show a leak.
inline constexpr int most_cycles = 100;

// --- How the time is spent.
// This leaves room, within 15 s, for a sample that runs long.
inline constexpr double usual_budget = 14;
// What is seen fewer times than this may be the luck of one process or one moment.
inline constexpr std::size_t least_repeats = 3;
// A timed workload needs the first to show an episode, and a worker can report no more than the
// second.
inline constexpr double shortest_sample = 0.8;
inline constexpr double longest_sample = 60;
// Until a worker has shown it, its time outside the workload is guessed: its own start, and a
// context and an exit, which take about thrice the discovery that the survey timed.
inline constexpr double worker_seconds = 0.2;
inline constexpr double driver_time_per_discovery = 3;
inline constexpr double most_expected_driver_seconds = 1;

// --- The workloads.
// These sizes reach a link's full speed, and fit beside other work on a small GPU.
inline constexpr std::uint64_t usual_copy_bytes = std::uint64_t{64} << 20U;
inline constexpr std::uint64_t usual_largest_allocation = std::uint64_t{512} << 20U;
// A probe takes one of so many shares of the host's free memory, so that nothing is swapped.
inline constexpr std::uint64_t host_memory_shares = 4;
// The kernel takes a few milliseconds on either. They are fixed, so that records compare.
inline constexpr std::uint32_t kernel_rounds_on_cpu = 1U << 13U;
inline constexpr std::uint32_t kernel_rounds_on_gpu = 1U << 20U;

// --- A watch.
// Up to this length, every launch fits in the record.
inline constexpr double short_watch_seconds = 60;
// From a day on, it saves less often, so that its file stays small.
inline constexpr double usual_interval = 10;
inline constexpr double long_watch_seconds = 86400;
inline constexpr double long_watch_interval = 60;
// The idle gaps take this long, which is too much of a watch that is shorter than the second.
inline constexpr double idle_gaps_seconds = 4.5;
inline constexpr double shortest_watch_with_gaps = 30;
// A further worker would spend so short a rest on its own start.
inline constexpr double negligible_rest_of_watch = 0.5;
// These keep its record within a fixed size.
inline constexpr std::size_t most_failures_kept = 20;
inline constexpr std::size_t most_periods_in_interval = 24;
inline constexpr std::size_t most_periods_in_total = 4000;
// Merging goes well under the limit, so that it is not needed again at each interval.
inline constexpr std::size_t periods_after_merging = 3000;

// --- Copies and memory. Each margin's seconds keep the timer's noise out.
// The same copy differs by less than this between fresh processes, and between like GPUs.
inline constexpr Margin slow_placement{.ratio = 1.2, .seconds = 0.0002};
inline constexpr Margin slow_against_peer{.ratio = 1.5, .seconds = 0.0002};
// A smaller gain is not worth a change to the program.
inline constexpr Margin gain_by_pinning{.ratio = 1.5, .seconds = 0.001};
// A bound trial says nothing of its NUMA node unless this share of its pages is there.
inline constexpr double least_share_on_bound_node = 0.9;
// A few pages land anywhere.
inline constexpr double least_shown_page_share = 0.05;
// Many machines halve a slot's lanes by design, so only this share is a warning.
inline constexpr double narrow_slot_share = 0.25;
// An operation's growth with the allocation is shown from the first, and a finding from the second.
inline constexpr Margin grows_with_allocation{.ratio = 1.5, .seconds = 0.00005};
inline constexpr Margin costly_untouched_memory{.ratio = 2, .seconds = 0.001};
// Atomics outside device memory are always somewhat slower.
inline constexpr Margin slow_atomics{.ratio = 4, .seconds = 0.0001};
// Device memory is the usual choice, so another kind must be quicker by this share to be named.
inline constexpr double device_memory_allowance = 0.2;

// --- Launches.
// Launches are summed up in windows of this length, each with a reading that is near enough.
inline constexpr double window_seconds = 0.1;
inline constexpr double oldest_reading_seconds = 1;
// Windows whose logarithms differ by less than this are joined. A spike or a change of company
// counts for more, so that it stays apart. The tolerance rises in steps until the periods fit.
inline constexpr double negligible_difference = 0.15;
inline constexpr double difference_of_events = 0.2;
inline constexpr double tolerance_step = 1.25;
// This quantile is the usual launch, even if most launches were slow.
inline constexpr double usual_quantile = 0.1;
// Launches that stay this slow for two windows make an episode. One launch needs the other margin.
inline constexpr Margin slow_launch{.ratio = 1.5, .seconds = 0.0002};
inline constexpr double shortest_episode = 0.2;
inline constexpr Margin spike{.ratio = 3, .seconds = 0.002};
// Every machine has a stray spike now and then, so one without a period must pass both of these.
inline constexpr Margin lone_spike{.ratio = 5};
inline constexpr double lone_spike_seconds = 0.1;
// Waking a thread costs less than this.
inline constexpr Margin slower_after_idling{.ratio = 1.5, .seconds = 0.001};
// A shorter period is beyond the windows, and could be the readings' own.
inline constexpr double shortest_period = 0.5;
// Episodes have a period if this share of their intervals agree, within what the windows blur.
inline constexpr double regular_share = 0.75;
inline constexpr double period_slack_seconds = 0.15;
inline constexpr double period_slack_share = 0.05;

// --- What is blamed for slow launches.
// A GPU's clock wanders a little under its highest.
inline constexpr double low_clock_share = 0.8;
// A suspect is listed with an episode if it was there for this share of it.
inline constexpr double present_share = 0.5;
// It coincides if it was there for most of the slow time, and clearly less for the rest.
inline constexpr double coinciding_share = 0.7;
inline constexpr double coinciding_excess = 0.3;
// If the kernel has less of the lost time than this, the host is slow.
inline constexpr double device_share_of_loss = 0.5;
// More would not fit in a sentence.
inline constexpr std::size_t most_named_processes = 5;

// --- Leaks.
// Fewer cycles cannot tell one-off growth from a leak.
inline constexpr std::size_t least_cycles = 12;
// The cycles are cut into one more block than this. The first is the driver's settling in.
inline constexpr int judged_blocks = 4;
// In a leak, each block of cycles adds at least this share of the whole rise. A step does not.
inline constexpr double least_share_of_rise = 0.125;
// Times drift, so a cycle's must rise by this share.
inline constexpr double least_rise_of_time = 0.25;

// The growth in each cycle from which a leak is told, and from which it is a warning.
struct GrowthLimits {
  double noticeable;
  double serious;
};

// A thousand cycles at the serious rate take a GiB, half the usual limit on files, or a second.
inline constexpr GrowthLimits growth_in_bytes{0x1p16, 0x1p20};
inline constexpr GrowthLimits growth_in_handles{0.1, 0.5};
inline constexpr GrowthLimits growth_in_seconds{0.0001, 0.001};

}  // namespace gpulife::probe_tuning
