#pragma once

#include <array>
#include <cstddef>

// The tuned numbers of `gpulife doctor -- PROGRAM`. Times are in seconds.
namespace gpulife::faster_tuning {

// --- Before the remedies.
// A second trace is the better evidence, and is made at once if it costs one of so many shares.
inline constexpr double second_trace_shares = 20;
// Otherwise it needs this many times its cost to be left, since runs vary.
inline constexpr double spare_for_second_trace = 1.5;
// This is far above what a sound driver needs.
inline constexpr double seconds_to_list_devices = 60;
// A remedy that hangs the program must not use up the budget. A run may take so many seconds more
// than so many first runs, which leaves room for filling a cache.
inline constexpr double timeout_seconds = 30;
inline constexpr double timeout_runs = 5;

// --- Planning.
// The seconds at stake are an upper bound, so a plan counts on saving at most this share of a run.
inline constexpr double most_expected_gain = 0.5;
// For the progress line: a remedy's usual pairs.
inline constexpr double usual_pairs = 5;

// --- One remedy's trial.
// With fewer pairs than this, a small gain in the whole run can be neither proven nor ruled out.
inline constexpr std::size_t pairs_to_give_up = 8;
// Remedies that still cannot be told apart after so many pairs are each tried alone.
inline constexpr std::size_t pairs_to_separate = 5;
// The numbers of pairs at which it is judged. The early ones let a large gain end it soon.
inline constexpr std::array<std::size_t, 8> looks{2,  3,  4,  pairs_to_separate, pairs_to_give_up,
                                                  12, 25, 100};
// The early looks share most of their pairs and assume much noise, so they cost as much as two.
inline constexpr int looks_counted = 6;
// A quick program can afford steadier medians, so it skips the early looks that take less.
inline constexpr double least_seconds_to_look = 2;
// A part that has shrunk to this share is gone. What remains of it is noise, which a ratio
// inflates.
inline constexpr double vanished_share = 0.05;
// A gain in a part does not count while more than this share of it seems to be lost elsewhere.
inline constexpr double most_share_lost = 0.5;
// The rest are shares of the whole run. When the time ends, a remedy has no gain if this is ruled
// out. With this as its estimate, it goes on beyond its share of the time.
inline constexpr double clear_gain_share = 0.1;
// While a proof is still in reach, twice the smallest change that counts is promising too.
inline constexpr double promising_share = 0.06;
// A trial ends early if the first is ruled out, and the estimate is under the second.
inline constexpr double small_gain_share = 0.05;
inline constexpr double hopeless_share = 0.015;

// --- The first run in place of a plain one.
// That needs a gain of this share of the run, which is far more than runs scatter.
inline constexpr double large_gain_share = 0.25;
// The first run may differ from the plain one by this share of the gain. It moves the median, and
// so the stated gain, by half as much.
inline constexpr double first_run_share_of_gain = 0.25;

// --- The report.
// The whole run shows the gain of the advised remedies if their parts give it within this share.
inline constexpr double share_not_from_parts = 0.15;

// --- Checking the program's results and work.
// A clock's time or a count of launches can be the same in a few runs by chance. So a difference
// gets further runs without the remedy, in one of so many shares of the time that is left.
inline constexpr int most_further_runs = 3;
inline constexpr double further_runs_shares = 2;

// --- `gpulife hold`.
// The command runs in any case, so it must not wait long for a driver that hangs.
inline constexpr double seconds_to_await_holder = 10;
// While the driver starts, Ctrl-C still seems to act at once.
inline constexpr double seconds_between_signal_checks = 0.1;

}  // namespace gpulife::faster_tuning
