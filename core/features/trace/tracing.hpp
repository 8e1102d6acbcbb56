#pragma once

#include "measure/engine.hpp"

namespace gpulife {

// What `gpulife trace` is asked to do.
struct TraceRequest {
  Strings command;
  int runs = 1;
  bool wants_timeline = false;
  ReadyCondition until;
  double timeout = unlimited;  // For each run.
};

// Repeats the command until it has run often enough, fails, or is asked to stop.
Record trace_program(Executor& executor, const TraceRequest& request);

// The tracer knows a platform by its name, and a device by its number only where that is the API's.
void add_listed_facts(const Backend& backend, Series& process);

}  // namespace gpulife
