#pragma once

#include "measure/supervisor/worker_process.hpp"
#include "record/sample.hpp"

namespace gpulife {

// The times of the steps that a worker finished, and how it failed if it did.
Sample sample_from(const WorkerResult& worker, const Job& job);

}  // namespace gpulife
