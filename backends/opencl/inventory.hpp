#pragma once

#include <string>

#include "opencl/api.hpp"

namespace gpulife::opencl {

// Empty if the driver has none. NVIDIA's is spelled as CUDA spells it.
std::string uuid_of(cl_device_id device);

// The loader, its ICDs, their platforms and devices.
void describe_installation(const Api& api);

}  // namespace gpulife::opencl
