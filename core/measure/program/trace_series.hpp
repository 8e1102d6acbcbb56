#pragma once

#include "measure/program/program_executor.hpp"
#include "measure/program/startup_accounts.hpp"
#include "plugin/trace_memory.hpp"

namespace gpulife {

// A series with one sample for the program, and for each other process of its that called a driver
// or crashed. An untraced run has no accounts.
std::vector<Series> traced_series(const trace::Memory& memory, const ProgramRun& run,
                                  const std::string& program, const StartupAccounts* accounts);

// Why calls may be missing from them; empty if every process was traced throughout.
Notes blind_spots(const trace::Memory& memory, const ProgramRun& run, const std::string& program);

Timeline timeline_of(const trace::Memory& memory, const ProgramRun& run);

}  // namespace gpulife
