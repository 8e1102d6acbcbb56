#include "measure/worker/tasks.hpp"

namespace gpulife {

void run_task(Host& host) { perform_task(host); }

}  // namespace gpulife
