#pragma once

#include <cstddef>

// The chosen numbers of the statistics. Noise is a standard deviation of the logarithms of times.
namespace gpulife {

// With this many samples, one is trimmed from each end, and their scatter can be measured.
inline constexpr std::size_t fewest_to_trim = 5;
// Fewer pairs can agree by luck, so their scatter is not trusted.
inline constexpr std::size_t fewest_pairs_without_floor = 8;

// The least noise that is assumed of a sample: among too few to measure it, and among more.
inline constexpr double floor_of_few_samples = 0.10;
inline constexpr double floor_of_samples = 0.01;
// The least noise that is assumed of a whole run, where a side has several.
inline constexpr double floor_of_runs = 0.03;
// The least drift between two runs of one machine. Two H100s showed 0.3% to 2%.
inline constexpr double least_drift_of_run = 0.015;
// A machine whose samples scatter more than this also drifts between runs, by about the excess.
inline constexpr double quiet_scatter = 0.08;

// With the floor under the variance, it need not be distrusted as if nothing were known of it.
inline constexpr double fewest_degrees = 6;
// Drift, and the changes of many nodes, have heavier tails than normal noise.
inline constexpr double most_degrees = 30;
// The samples of a node also say something about its noise, beside the scatter of its peers.
inline constexpr double degrees_beyond_peers = 4;

// A scatter is estimated from about so many gaps at most, which bounds the time for a large fleet.
inline constexpr std::size_t most_gaps_for_scatter = 20'000;

// As shares of a whole rise: a value below the first is still at the old level, and an earlier
// value above the second was a change that went back.
inline constexpr double share_still_at_old_level = 0.25;
inline constexpr double share_of_earlier_peak = 0.5;
// A change is sudden if this share of it came with one value.
inline constexpr double share_of_sudden_change = 2.0 / 3;

}  // namespace gpulife
