#pragma once

#include "features/diff/driver_comparison.hpp"
#include "report/document.hpp"

// The reader's next step, which follows the answer of a comparison.
namespace gpulife {

List what_to_do(const Comparison& comparison);

// It begins with the version to choose.
List what_to_do(const DriverComparison& drivers);

}  // namespace gpulife
