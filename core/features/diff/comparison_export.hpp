#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "report/report.hpp"

// Comparisons for other programs. They always hold every step; docs/comparing.md has the fields.
namespace gpulife {

Rows comparison_rows(const Comparison& comparison);
std::string comparison_json(const Comparison& comparison);

}  // namespace gpulife
