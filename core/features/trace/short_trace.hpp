#pragma once

#include "record/record.hpp"
#include "report/document.hpp"

namespace gpulife {

// A trace on one screen: the answer, what to do, and as much of the evidence as fits.
Document short_trace(const Record& record);

}  // namespace gpulife
