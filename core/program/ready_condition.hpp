#pragma once

#include <string>

#include "measure/executor.hpp"

namespace gpulife {

// Throws InputError, which says how to write it.
ReadyCondition parse_ready_condition(const std::string& text);

// As --until takes it.
std::string ready_condition_text(const ReadyCondition& condition);

}  // namespace gpulife
