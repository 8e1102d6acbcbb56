#pragma once

#include "measure/worker/host.hpp"

namespace gpulife {

// Does what the host's job asks. Returns only if that succeeded.
void perform_task(Host& host);

// What main calls: perform_task, plainly in gpulife-worker and observed in gpulife-profiler.
void run_task(Host& host);

}  // namespace gpulife
