#pragma once

#include "record/record.hpp"
#include "report/report.hpp"

namespace gpulife {

// A row for each remedy, and one for each part of the start that was not seen.
Rows remedy_rows(const Record& record);

}  // namespace gpulife
