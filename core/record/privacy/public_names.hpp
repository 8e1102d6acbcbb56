#pragma once

#include <string_view>

// The names of software that is the same at every site. They tell nothing about a user, and a
// vendor needs them to read a report, so --redact keeps them.
namespace gpulife {

// Each takes a name in lower case, without its version and its ending: "libllvm" for
// libLLVM-15.so.1.
bool is_public_program(std::string_view stem);
bool is_public_library(std::string_view stem);
bool is_public_package(std::string_view stem);  // Of Python's.
bool is_public_file(std::string_view stem);     // Or directory.

// A word after the first dot of such a name.
bool is_public_ending(std::string_view word);

// Whether a driver, the loader or a well-known library reads the variable.
bool is_known_variable(std::string_view name);

}  // namespace gpulife
