#pragma once

#include <optional>

#include "record/inventory.hpp"

namespace gpulife {

// How mpirun, srun or a parallel shell started this process. Commands that measure the node use it
// to run only once on each node, and to keep the nodes' files apart.
struct Launcher {
  int local_rank = 0;    // Among the launcher's processes on this node.
  bool several = false;  // Others are known to have been started too.
};

// Whether any of the standard streams is a terminal.
bool is_on_terminal();

// Empty in a batch script and an interactive shell, which inherit some of the same variables.
std::optional<Launcher> launcher_in(const Facts& environment, bool on_terminal = is_on_terminal());

// This process's rank in the whole job, if a launcher started it as one of several.
std::optional<int> parallel_rank(const Facts& environment);

}  // namespace gpulife
