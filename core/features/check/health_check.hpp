#pragma once

#include "features/check/health.hpp"
#include "measure/selection.hpp"

namespace gpulife {

// Tries every device with as few driver starts as can be, and returns a record with the verdict in
// its findings, soon enough to report it within the deadline. `began` is on the executor's clock.
Record check_health(Executor& executor, Selection selection, const HealthCriteria& criteria,
                    double began);

}  // namespace gpulife
