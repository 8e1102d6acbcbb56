#pragma once

#include <string_view>

#include "program/tracer/traced_call.hpp"

namespace gpulife::trace {

bool is_traced(std::string_view symbol);

}  // namespace gpulife::trace
