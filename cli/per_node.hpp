#pragma once

#include "command.hpp"

namespace gpulife {

// Runs a command that measures the node. Under a launcher only one process on each node does, and
// -o is taken so that no node overwrites another's record.
ExitStatus run_once_per_node(const Command& command, Arguments arguments);

}  // namespace gpulife
