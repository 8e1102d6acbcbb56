#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "report/json_rows.hpp"

// Comparisons for other programs. They always hold every step; docs/formats.md has the fields.
namespace gpulife {

Rows comparison_rows(const Comparison& comparison);
Json comparison_fields(const Comparison& comparison);

}  // namespace gpulife
