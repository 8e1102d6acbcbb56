#pragma once

#include <array>
#include <cstddef>

#include "compare/margin.hpp"

// The chosen numbers of summaries and comparisons. docs/comparing.md has the method.
namespace gpulife {

// Two runs of an unchanged machine seldom differ by more than this share, and by these seconds.
inline constexpr double diff_threshold = 0.15;
inline constexpr double diff_min_delta = 0.002;
inline constexpr double diff_false_alarm_rate = 0.05;
// A probe's times are far shorter than a lifecycle's.
inline constexpr double diff_probe_min_delta = 50e-6;
// Sides that are sampled in turn share their drift, so `ab` can ask for more.
inline constexpr double paired_threshold = 0.03;
inline constexpr double paired_false_alarm_rate = 0.01;
// `ab` looks at its answer after each pair at first, and then less often. Those looks share
// most of their pairs, so they cost about as much as nine that share few.
inline constexpr std::size_t first_paired_look = 8;
inline constexpr std::size_t last_paired_look = 400;
inline constexpr std::size_t pairs_per_gap_between_looks = 15;
inline constexpr int paired_looks_counted = 9;
inline constexpr double usual_paired_budget = 120;
// The numbers of traced pairs at which `ab` looks for the part of a program that has changed.
inline constexpr std::array<std::size_t, 2> traced_looks{3, 8};

// Intervals are the usual ones of 95%.
inline constexpr double interval_miss_rate = 0.05;
// A noisy step can be shown to matter little to the whole start, though not to be within the
// threshold of its own time. That is not enough once its measured slowdown is over both of these.
// Between unchanged runs on a GPU it seldom is, and a step that is a quarter slower nearly always.
inline constexpr double noticeable_share_of_threshold = 2.0 / 3;
inline constexpr double noticeable_share_of_start = 0.025;
// Within this share of its margin of error from the threshold, few budgets settle an estimate.
inline constexpr double share_near_threshold = 0.25;
// Advice to take only a few more samples would seldom help.
inline constexpr double least_evidence_factor = 1.5;

// A sum such as Total is named only if it changed this many times as much as its parts explain.
inline constexpr double least_ratio_to_parts = 2;
// A slower driver call shows in its column and in a program's account alike. The column is taken to
// explain this share, so that the account's part must have changed by a fifth more to be named.
inline constexpr double share_explained_by_column = 0.6;
// The parts of a program's start are many and small. One counts only above these seconds, and above
// this share of the least change that counts in the whole.
inline constexpr double least_start_part_seconds = 0.01;
inline constexpr double least_start_part_share = 1.0 / 3;
// A first run that only meets a cold file cache is seldom that much longer.
inline constexpr Margin first_run_margin{.ratio = 1.5, .seconds = 0.1};
// Where a program's work varies from run to run, this share of the least counts as the same work.
inline constexpr double share_of_varying_work = 0.5;

// Fewer samples cannot support a later comparison.
inline constexpr std::size_t least_samples = 7;
// With fewer samples, a probe's evidence comes from blocks of the values within each.
inline constexpr std::size_t fewest_samples_without_blocks = 3;
// A median with a smaller error, as a share or in seconds, hardly moves with more samples.
inline constexpr double stable_median_share = 0.02;
inline constexpr double stable_median_seconds = 0.0002;
// The same for a saved run. Seven samples of a GPU now and then reach 2% by luck, but not this.
inline constexpr double saved_median_share = 0.01;
// A cost per GPU within so many standard errors of 0 may be noise.
inline constexpr double errors_of_added_cost = 3;

// With fewer first builds, one stray sample would be the figure. `ab` first looks at so many pairs.
inline constexpr std::size_t least_first_builds = 3;
// What a saved run spends on a platform's first builds unasked. A node that takes 5 s or more for a
// sample then stops after the primer and one.
inline constexpr double usual_first_build_seconds = 15;
// First builds get one of so many shares of --budget: in a table, and in `ab`.
inline constexpr double first_build_shares = 4;
inline constexpr double first_build_pair_shares = 2;

// Fewer nodes say little about how peers differ, so each is then judged by its own samples.
inline constexpr std::size_t fewest_to_show_scatter = 8;
// What is assumed of one sample among peers, as a standard deviation of its logarithm.
inline constexpr double single_sample_noise = 0.15;
// A busy machine can stall one sample for so long, however short its work is.
inline constexpr double single_sample_stall_seconds = 0.03;
// Changes whose ratios are closer than this probably have one cause, and are told as one.
inline constexpr double like_change_ratio = 1.3;

// A GPU is slow if it takes that much longer in a step than the other GPUs of its run.
inline constexpr Margin slow_device_margin{.ratio = 1.5, .seconds = 0.01};
// The quick test on sums that comes first. It is looser, since a sum is not a median.
inline constexpr Margin slow_device_sum_margin{.ratio = 1.25,
                                               .seconds = slow_device_margin.seconds};
// A slow GPU is named if it has this share of a node's lost time, and all such GPUs the second.
inline constexpr double least_share_of_one_device = 0.1;
inline constexpr double least_share_of_slow_devices = 0.5;

}  // namespace gpulife
