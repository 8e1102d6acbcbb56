#pragma once

#include <string>

namespace gpulife {

// A report has no room for a longer name of a function.
inline constexpr std::size_t longest_function_name = 80;

// A symbol's name as in the source, as "at::native::add". Parameters and template arguments are
// left out, since they are long and tell little. A symbol that is not mangled stays as it is.
std::string demangle(const std::string& symbol);

}  // namespace gpulife
