#pragma once

#include "plugin/startup_memory.hpp"

// Lets gpulife read a thread's Python line and environment at an exact point. Reading them from
// outside cannot harm the program, as a call into its interpreter could.
namespace gpulife::trace {

void pause_at_driver_start(StartupMemory& startup);
// Only in a process that has started a driver. It does not wait.
void copy_environment_at_exit(StartupMemory& startup);

}  // namespace gpulife::trace
