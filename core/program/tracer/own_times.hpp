#pragma once

#include "plugin/startup_memory.hpp"

// Notes the time that the tracer itself takes from a thread, so that the account does not give it
// to the program.
namespace gpulife::trace {

// `began_ns` is when the tracer's code first ran in this process.
void begin_own_times(StartupMemory& startup, std::int64_t began_ns);

// From `begin_ns` until now.
void note_own_time(OwnWork work, std::int64_t begin_ns);

// All that the process has loaded is thrown away, so it is the tracer's time. If `restart` returns,
// nothing was lost.
void time_restart(void (*restart)());
// Call it in the process that was started again.
void end_restart();

}  // namespace gpulife::trace
