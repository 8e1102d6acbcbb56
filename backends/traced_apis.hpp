#pragma once

#include "program/tracer/traced_call.hpp"

// The APIs that `gpulife trace` follows, each with the most calls that it may list.
namespace gpulife::trace {

extern const ApiWithSlots<160> cuda_api;
extern const ApiWithSlots<80> opencl_api;

inline constexpr auto listed_apis = list_apis(cuda_api, opencl_api);

}  // namespace gpulife::trace
