#pragma once

#include <cstddef>

// The chosen numbers of histories and trends. docs/cluster.md has the method.
namespace gpulife {

// A long history is read again after each new period, so it allows fewer false alarms than `diff`.
inline constexpr double long_history_false_alarm_rate = 0.01;

// Nodes that joined after this share of a group's periods would water down what happened before.
inline constexpr double latest_share_for_joining = 0.25;
// The mean of the nodes' ratios also moves with a large minority, so the medians must show this
// share of a group's change.
inline constexpr double least_share_in_medians = 0.5;
// A period in which a smaller share of the nodes was measured does not speak for their group.
inline constexpr double least_share_measured = 0.5;

// A fact that changes so often and in such a share of the periods, as the CPUs that a job was given
// do, explains nothing.
inline constexpr std::size_t fewest_changes_of_ignored_fact = 3;
inline constexpr double share_of_periods_of_ignored_fact = 0.5;
// What happened to a smaller share of the nodes cannot have moved their group.
inline constexpr double least_share_with_changed_fact = 0.25;
// Noise hides the first steps of a creep, so its cause may lie so many periods to either side.
inline constexpr std::size_t periods_around_creep = 2;

// A change did not come with an update if the runs on both sides of that show a smaller share of
// it. With fewer runs of a driver, a creep gives that share by itself.
inline constexpr double least_share_at_update = 1.0 / 3;
inline constexpr std::size_t fewest_runs_to_date_change = 4;

// A fleet's rows are made and printed so many histories at a time. That keeps all threads busy, and
// memory need not hold the rest.
inline constexpr std::size_t histories_at_a_time = 32;

}  // namespace gpulife
