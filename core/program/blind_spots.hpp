#pragma once

#include "program/program_execution.hpp"

namespace gpulife {

// Why calls may be missing from a trace; empty if every process was traced throughout.
Notes blind_spots(const trace::Memory& memory, const ProgramExecution& run,
                  const std::string& program);

}  // namespace gpulife
