#pragma once

#include "arguments.hpp"

namespace gpulife {

// Throws InputError if an output flag would replace another output, an input, the user's program
// or a file that the program's arguments name.
void refuse_clashing_outputs(const Arguments& arguments);

}  // namespace gpulife
