#pragma once

#include "record/record.hpp"

namespace gpulife {

// How long a process took to be ready, or how long it was awaited in vain.
std::string ready_sentence(const Record& record, const Series& process, const Sample& run);

}  // namespace gpulife
