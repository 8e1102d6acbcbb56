#pragma once

#include "plugin/trace_memory.hpp"
#include "program/program_execution.hpp"
#include "program/startup_accounts.hpp"

namespace gpulife {

// A series with one sample for the program, and for each other process of its that called a driver
// or crashed. An untraced run has no accounts.
std::vector<Series> traced_series(const trace::Memory& memory, const ProgramExecution& run,
                                  const std::string& program, const StartupAccounts* accounts);

}  // namespace gpulife
