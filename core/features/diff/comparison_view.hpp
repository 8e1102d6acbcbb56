#pragma once

#include "compare/comparison.hpp"
#include "report/report.hpp"

namespace gpulife {

// The answer, what to do, and the evidence. A terminal gets one screen of it, unless with --steps.
Report comparison_report(const Comparison& comparison, const Layout& layout);

// The error message for two sides that share no series, with what to do about it.
std::string nothing_in_common_text(const Comparison& comparison);

}  // namespace gpulife
