#pragma once

#include "compare/margin.hpp"

// The tuned numbers for judging and showing a traced program. Times are in seconds. A Margin
// compares the whole run with the same run less one cost: a ratio of 1 / 0.9 is a tenth of the run.
namespace gpulife::trace_tuning {

// A user notices so long a wait, so most rules speak only from here on.
inline constexpr double noticeable_seconds = 0.5;
// A cost below this is not worth a line of the report, however certain it is.
inline constexpr double worth_telling_seconds = 0.02;

// --- Building kernels.
// A long job can afford to compile, so this must be a tenth of the run as well.
inline constexpr Margin slow_jit{.ratio = 1 / 0.9, .seconds = noticeable_seconds};
// A shorter time still matters if it is a quarter of a short job.
inline constexpr Margin dominant_builds{.ratio = 1 / 0.75, .seconds = 0.1};
// With a working cache, the last run builds for far less than this share of the first one's time.
inline constexpr double share_built_again = 0.7;
// One repeat may be a probe of the compiler. Repeats are a warning from this cost on.
inline constexpr double least_repeated_builds = 2;
inline constexpr double costly_repeats_seconds = 0.1;
// Whoever asked for less of the building time than this is not named.
inline constexpr double least_share_of_builds = 0.1;

// --- Contexts and memory.
// Many programs make one context to look at the device, and one to work.
inline constexpr double least_repeated_contexts = 3;
// Pinning does not pay for less data or less time than this.
inline constexpr double least_pageable_bytes = 64 << 20;
inline constexpr Margin slow_copies{.ratio = 1 / 0.99, .seconds = worth_telling_seconds};
// A framework's own exit takes a few tenths of a second, so only a large pool can be the cause.
inline constexpr double least_pinned_bytes = 1U << 30U;
// Most programs leave a few objects to their exit.
inline constexpr double least_unreleased_objects = 10;

// --- An interpreter's and a framework's costs.
// Each must be this share of the time to ready, or removing it would not be felt.
inline constexpr double least_share_of_start = 0.1;
// A cache that is broken or switched off is easy to mend, so a small cost is worth telling.
inline constexpr double faulty_cache_seconds = 0.25;
// A framework's default is no fault, so it must cost more, and far more for a warning.
inline constexpr double default_cache_seconds = 1;
inline constexpr double costly_default_cache_seconds = 5;
// Imports that the program does not wait for only take CPU time from it.
inline constexpr double background_imports_seconds = 2;

// --- The report.
// The first run is called slower only if it stands out from all the later ones, noise aside.
inline constexpr Margin first_run_over_median{.ratio = 1.5};
inline constexpr Margin first_run_over_slowest{.ratio = 1.2};
inline constexpr double first_run_noise_seconds = 0.05;
// These shares of the time to ready keep the account short. The sentence names kinds until it has
// the first, and a part or a kind needs the second or third for a row.
inline constexpr double share_in_sentence = 0.9;
inline constexpr double least_listed_share = 0.005;
inline constexpr double least_share_of_kind = 0.02;
// With --steps, this time is enough for a row. It is that between two looks at a process.
inline constexpr double least_detailed_seconds = 0.001;
// An import needs this share of the time that was watched to be listed.
inline constexpr double least_share_of_import = 0.03;
// An account usually explains more than 95%, so a larger rest is marked.
inline constexpr double notable_unexplained_share = 0.05;
// The time after ready is told from the first share on, and has a table from the second.
inline constexpr double shown_share_after_ready = 0.1;
inline constexpr double large_share_after_ready = 0.5;

}  // namespace gpulife::trace_tuning
