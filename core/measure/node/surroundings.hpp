#pragma once

#include "linux/system_root.hpp"
#include "record/inventory.hpp"

namespace gpulife {

// Where a program runs on this node, and what runs beside it: the container, WSL, the scheduler,
// Secure Boot, preloaded libraries, and programs that poll a GPU driver. A fact that could set two
// nodes apart is "none" rather than missing, so that a comparison can tell it from one not
// recorded.
Facts surrounding_facts(const SystemRoot& root, const Facts& environment);

}  // namespace gpulife
