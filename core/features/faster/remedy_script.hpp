#pragma once

#include "findings/remedies/program_remedy.hpp"
#include "support/files.hpp"

// A remedy as lines for `sh`. They must be right on every node of a job, and in any later job.
namespace gpulife {

Strings script_lines(const ProgramRemedy& remedy);

// The function that such lines call; empty if these do not call it.
Strings script_preamble(const Strings& lines);

// Where that function puts a directory in this environment. Trials use the same file system.
Path parent_directory(DirectoryPlace place, const Facts& environment);

}  // namespace gpulife
