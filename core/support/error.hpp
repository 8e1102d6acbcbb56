#pragma once

#include <stdexcept>

namespace gpulife {

// Wrong usage or unreadable input. The message names the cause and the next step.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpulife
