#pragma once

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

}  // namespace gpulife
