#pragma once

#include "arguments.hpp"
#include "compare/program_trials.hpp"

// The flags of `ab` and `doctor` that are about the user's program.
namespace gpulife {

// Throws InputError if a flag for gpulife's own workload was given too.
RunOptions run_options_from(const Arguments& arguments);

// For a command line without a program. Throws InputError if a flag needs one.
void refuse_program_flags(const Arguments& arguments);

// Why the program did not start, from its errno, and what to do.
std::string start_failure_text(const std::string& program, int error);

}  // namespace gpulife
