#pragma once

#include "arguments.hpp"
#include "compare/comparison.hpp"
#include "compare/table_sampling.hpp"
#include "measure/supervisor/worker_executor.hpp"

// The flags that several commands share, as the core's types.
namespace gpulife {

TableRequest table_request_from(const Arguments& arguments);
SamplingLimits limits_from(const Arguments& arguments);
RecordTags tags_from(const Arguments& arguments);

// The criteria, with --threshold and --min-delta in place of their defaults.
Criteria criteria_from(const Arguments& arguments, Criteria defaults);

}  // namespace gpulife
