#pragma once

#include "compare/margin.hpp"

// The chosen numbers of a first policy. docs/cluster.md has the rules.
namespace gpulife {

// A check takes single samples with no warm-up, so a limit leaves that much room above the slowest
// median.
inline constexpr Margin drafted_limit_margin{.ratio = 2, .seconds = 0.25};
// The age limit allows a monthly collection, and one more weekly one after the oldest record.
inline constexpr double least_drafted_days = 30;
inline constexpr double drafted_spare_days = 7;

}  // namespace gpulife
