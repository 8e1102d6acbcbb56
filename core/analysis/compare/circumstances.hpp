#pragma once

#include <string>
#include <utility>
#include <vector>

#include "analysis/run.hpp"

namespace gpulife {

// In the order in which they were first seen.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

// All that is recorded of a run but its times, named for people. A variable's name starts with $.
NamedValues circumstances_of(const Run& run);

}  // namespace gpulife
