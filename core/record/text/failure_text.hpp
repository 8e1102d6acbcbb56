#pragma once

#include <string>

#include "record/sample.hpp"

namespace gpulife {

// "hung in context, cuDevicePrimaryCtxRetain, device 1: no answer within 60.0 s"
std::string failure_text(const Sample& sample);

// A record keeps a bad exit status as the name of the error. These write and read that name.
std::string exit_error(int exit_status);
std::optional<int> exit_status_of(const Failure& failure);

}  // namespace gpulife
