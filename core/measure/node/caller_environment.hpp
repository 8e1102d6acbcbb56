#pragma once

#include "record/inventory.hpp"
#include "support/files.hpp"

// The limits and variables that gpulife got from whoever started it, and that its workers inherit.
namespace gpulife {

// Those that can make a sound driver fail, as a record's settings `caller_*`.
Facts caller_problems();

// For a command that is to judge the node alone. Raises low limits as far as it may, and gives
// workers a PATH with the system's programs and a HOME that can be written. Returns what it had to
// put right, as a clause. A variable that was merely unset, as in a scheduler's hook, is not
// mentioned.
std::string repair_caller_environment(ScratchDirectory& spare_home);

}  // namespace gpulife
