#pragma once

#include <link.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace gpulife::trace {

// The dynamic loader's own index of an object's dynamic section, by tag. An entry that is replaced
// here changes what the loader does, and leaves the object's memory as it is.
using LoaderIndex = ElfW(Dyn) * *;

// Null if it is not found, and after one of its entries has been replaced.
LoaderIndex loader_index(link_map* object);

// Its DT_FLAGS.
std::uint64_t dynamic_flags(const link_map* object);

// The object's own symbols, and the texts that their st_name counts from.
std::span<const ElfW(Sym)> dynamic_symbols(const link_map* object);
const char* symbol_names(const link_map* object);

// A function of the program's C library, or null. An auditor has a C library of its own, whose exit
// handlers and other state the program never sees. Do not call it before the program has started.
void* libc_function(std::string_view name);

// The file name of the shared library that holds this address. It is empty for the program itself
// and for the heap, and always before glibc 2.35.
std::string_view library_at(std::uintptr_t address);

// The address of the program's `environ`. The tracer has a C library of its own, with another.
char*** program_environment();

}  // namespace gpulife::trace
