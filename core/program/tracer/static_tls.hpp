#pragma once

#include <link.h>

// Without an auditor, the loader sizes each thread's static TLS for the libraries that the program
// starts with. With one it must do so before it has seen them, and programs with jemalloc or a
// sanitizer fail to start. A generous reserve is no cure: it is taken from every thread's stack,
// and small stacks then fail. So the process is started again, with just the room that it needs.
namespace gpulife::trace {

// Adds the library to the count. True if the room no longer suffices.
bool outgrows_static_tls(const link_map* object);

// Replaces this process by itself, before any of the program's code has run. Returns if it cannot.
void restart_with_static_tls();

bool was_restarted();

// From now on libraries come from dlopen, and have the room that they would have untraced.
void end_static_tls_count();

}  // namespace gpulife::trace
