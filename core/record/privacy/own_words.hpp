#pragma once

#include <string_view>

namespace gpulife {

// Every word in the string literals of gpulife's source, in lower case and separated by spaces.
// They are published with it, so they are nobody's secret. The build lists them
// (cmake/list-own-words), so a new or reworded sentence needs no further care.
const char* own_words();

// Whether it is one of those, or a word of the system's error messages, in any letter case.
bool is_own_word(std::string_view word);

}  // namespace gpulife
