#pragma once

#include "scenario.hpp"

namespace simulated {

// Does what the rule says, with any time multiplied by `scale`. Returns the error code to give.
int act(const Rule& rule, double scale);

// Appends to a file in the scenario's directory, and returns the file's new length.
long append_to(const std::string& name, const std::string& text);

}  // namespace simulated
