#pragma once

#include "compare/margin.hpp"

namespace gpulife::job_tuning {

// Of two like calls that take turns, one takes twice as long. Less than this may be scatter.
inline constexpr Margin queued_call{.ratio = 1.5, .seconds = 0.02};

// The doctor takes minutes, so it is suggested only where the parts that its remedies act on are a
// tenth of the start, and long enough to feel.
inline constexpr Margin worth_trying_remedies{.ratio = 1 / 0.9, .seconds = 0.2};

// A sound driver lists its devices in a few seconds, and the user is waiting for the report.
inline constexpr double seconds_to_ask_about_cache = 15;

}  // namespace gpulife::job_tuning
