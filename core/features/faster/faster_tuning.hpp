#pragma once

#include <array>
#include <cstddef>

#include "compare/margin.hpp"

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
// A traced run takes a little longer than a plain one.
inline constexpr double runs_per_trace = 1.2;
// For the progress line: a remedy's usual pairs, and the runs that follow the last remedy.
inline constexpr std::size_t usual_pairs = 12;
inline constexpr double closing_runs = 5;

// --- One remedy's trial.
// With fewer pairs than this, a small gain can be neither proven nor ruled out.
inline constexpr std::size_t pairs_to_give_up = 8;
// The numbers of pairs at which it is judged. The early ones let a large gain end it soon.
inline constexpr std::array<std::size_t, 7> looks{2, 3, 5, pairs_to_give_up, usual_pairs, 25, 100};
// A quick program can afford steadier medians, so it skips the early looks that take less.
inline constexpr double least_seconds_to_look = 2;
// This saves a tenth. A remedy that is not proven has no gain if that is ruled out, and is
// promising if that is its estimate. Otherwise it is unclear.
inline constexpr Margin clear_gain{.ratio = 1 / 0.9};
// While a proof is still in reach, so many times the smallest change that counts is promising too.
inline constexpr double promising_times_threshold = 2;
// A trial ends early if saving a twentieth is ruled out, and the estimate is under this share of
// the smallest change that counts.
inline constexpr Margin small_gain{.ratio = 1 / 0.95};
inline constexpr double hopeless_share_of_threshold = 0.5;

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
