#pragma once

#include <functional>

#include "compare/judgement.hpp"
#include "compare/table_sampling.hpp"

namespace gpulife {

// This holds the flags of `gpulife ab`: two environments, what to measure, and how to judge it.
struct AbRequest {
  EnvironmentChanges a;
  EnvironmentChanges b;
  TableRequest table;
  Criteria criteria;
  SamplingLimits limits;
};

// One record with both sides' series. Throws InputError.
Record measure_ab(Executor& executor, const AbRequest& request);

// This holds the flags of `gpulife ab --driver` on gpulife's own workload.
struct DriverAbRequest {
  Strings drivers;
  TableRequest table;
  Criteria criteria;
  SamplingLimits limits;
};

// One record with each driver's series, and profiles of those that are slower than the first and
// of that first. Throws InputError.
Record measure_drivers(Executor& executor, const DriverAbRequest& request);

// Whether each side was measured to the end. A failure that passed is in the report, and leaves
// nothing unmeasured.
bool measured_all_sides(const Record& record);

// For a log, which has no progress line: passes on the time left once, if the run turns out long.
ProgressListener once_if_long(ProgressListener listener, std::function<double()> now);

}  // namespace gpulife
