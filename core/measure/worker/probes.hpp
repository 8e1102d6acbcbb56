#pragma once

#include "measure/worker/host.hpp"

// The probes' workloads, each the whole of a worker's job. They report observations, not steps.
namespace gpulife::probes {

void time_transfers(Host& host);
void time_memory_kind(Host& host);
void launch_back_to_back(Host& host);
void launch_after_gaps(Host& host);
void repeat_lifecycle(Host& host);

}  // namespace gpulife::probes
