#pragma once

#include <string_view>

#include "tracer/traced_call.hpp"

namespace gpulife::trace {

inline constexpr std::array<const TracedApi*, 2> traced_apis{&cuda_api, &opencl_api};

bool is_traced(std::string_view symbol);

// A function to call in place of `real`; `real` itself if the symbol is not traced.
Word wrapped(std::string_view symbol, Word real);

}  // namespace gpulife::trace
