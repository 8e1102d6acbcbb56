#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gpulife::cuda {

inline constexpr const char* built_in_kernel = "gpulife_fill";

// The built-in program, or a different one with the same effect.
const char* built_in_ptx(bool other_program);

// The kernels that a PTX module defines.
std::vector<std::string> ptx_entry_names(std::string_view ptx);

}  // namespace gpulife::cuda
