#pragma once

#include "command.hpp"

namespace gpulife {

// Finds the command among the words, checks its flags, and runs it or prints its help.
ExitStatus run_command_line(const Strings& words);

}  // namespace gpulife
