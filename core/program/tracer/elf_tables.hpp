#pragma once

#include <link.h>

#include <cstdint>
#include <string_view>

namespace gpulife::trace {

// Whether the object imports a function that passes the test in a way of which the dynamic loader
// tells an auditor nothing: by address (-fno-plt), or with -z now before glibc 2.35.
bool imports_unseen(const link_map* object, bool (*is_traced)(std::string_view name));

// Whether it names, as a dependency, a library that passes the test.
bool needs_library(const link_map* object, bool (*is_wanted)(std::string_view file));

// A function of the program's C library, or null. An auditor has a C library of its own, whose exit
// handlers and other state the program never sees. Do not call it before the program has started.
void* libc_function(std::string_view name);

// The file name of the shared library that holds this address. It is empty for the program itself
// and for the heap, and always before glibc 2.35.
std::string_view library_at(std::uintptr_t address);

// The address of the program's `environ`. The tracer has a C library of its own, with another.
char*** program_environment();

}  // namespace gpulife::trace
