#pragma once

#include <string>

#include "record/sample.hpp"

namespace gpulife {

// "hung in context, cuDevicePrimaryCtxRetain, device 1: no answer within 60.0 s"
std::string failure_text(const Sample& sample);

}  // namespace gpulife
