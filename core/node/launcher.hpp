#pragma once

#include <optional>

#include "model/inventory.hpp"

namespace gpulife {

// How mpirun, srun or a parallel shell started this process.
struct Launcher {
  int local_rank = 0;    // Among the launcher's processes on this node.
  bool several = false;  // Others are known to have been started too.
};

// Empty in a batch script and an interactive shell, which inherit some of the same variables.
std::optional<Launcher> launcher_in(const Facts& environment);

}  // namespace gpulife
