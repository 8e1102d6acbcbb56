#pragma once

#include <cstddef>

#include "compare/margin.hpp"

// The chosen numbers of fleets, rollouts and the table of machines.
namespace gpulife {

// Healthy nodes differ more than two runs of one node do, so a node must be that much slower.
inline constexpr Margin outlier_margin{.ratio = 1.5, .seconds = 0.020};
// Even among thousands of nodes, noise seldom reaches so many standard deviations.
inline constexpr double outlier_deviations = 4;
// The least that healthy peers differ by, as a standard deviation of the logarithms of their times.
inline constexpr double drift_between_nodes = 0.03;
// Where scatter hides a ratio of this size, the report must say so.
inline constexpr double ratio_that_must_be_found = 2;

// A driver or a GPU count is the usual one only if it is so many times as common as the odd one.
inline constexpr std::size_t usual_times_as_common = 3;
// A fact that a larger share of the sound peers has too does not set a node apart.
inline constexpr double most_share_of_peers_with_fact = 0.25;
// A fact with more values for each peer, such as a path with the node's name, explains nothing.
inline constexpr double most_values_per_peer = 0.5;

// If a larger share of the nodes hangs, the cause may be the run's own, such as a short --timeout.
// Draining them all would then stop the cluster for nothing.
inline constexpr double most_share_to_drain = 0.5;

// A node that misses two weekly collections is this far behind the others.
inline constexpr int stale_after_days = 10;
// This quantile of the nodes' latest dates is the fleet's. Neither one wrong clock nor a stale half
// of the fleet moves it.
inline constexpr double quantile_of_fleet_date = 0.75;

// If a larger share of a rollout's nodes has no times to compare, the rest cannot speak for all.
inline constexpr double most_share_without_times = 0.5;

// Of a node with more records than these, `show` lists only the latest.
inline constexpr std::size_t most_records_listed = 50;
// On a screen, a table of evidence has at most so many rows, and no column of microseconds.
inline constexpr std::size_t most_rows_on_screen = 4;
inline constexpr double least_seconds_for_column = 0.001;

// An entry for a bad node takes two lines or three.
inline constexpr std::size_t most_troubles_on_screen = 12;

// The quartiles of fewer nodes are little more than their extremes.
inline constexpr std::size_t fewest_nodes_for_spread = 5;

}  // namespace gpulife
