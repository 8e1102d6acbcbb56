#pragma once

#include "compare/comparison.hpp"
#include "report/report.hpp"

namespace gpulife {

// The answer, what else differs, then the columns and any step that changed; with --steps, all.
Report comparison_report(const Comparison& comparison, const Layout& layout);

// The error message for two sides that share no series, with what to do about it.
std::string nothing_in_common_text(const Comparison& comparison);

}  // namespace gpulife
