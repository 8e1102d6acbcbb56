#pragma once

#include "analysis/compare/judgement.hpp"
#include "experiments/laboratory.hpp"
#include "experiments/table_sampling.hpp"

namespace gpulife {

struct AbRequest {
  EnvironmentChanges a;
  EnvironmentChanges b;
  TableRequest table;
  Criteria criteria;
  SamplingLimits limits;
};

// One record with both sides' series. Throws InputError.
Record measure_ab(Laboratory& laboratory, const AbRequest& request);

}  // namespace gpulife
