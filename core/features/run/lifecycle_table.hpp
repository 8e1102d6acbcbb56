#pragma once

#include "compare/table_sampling.hpp"

namespace gpulife {

// `gpulife run`. Throws InputError.
Record measure_table(Executor& executor, const TableRequest& request, const SamplingLimits& limits);

// `gpulife list`: a record with the devices and no series. Throws InputError.
Record list_node(Executor& executor, const TableRequest& request);

}  // namespace gpulife
