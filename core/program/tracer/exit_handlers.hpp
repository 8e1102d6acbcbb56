#pragma once

#include "program/tracer/accounts.hpp"

namespace gpulife::trace {

// Times the exit handlers and static destructors that a driver registers during this object's life,
// which is one call. They run before the dynamic loader tells an auditor that the process is
// exiting. Drivers register them as they start, so only each function's first call is watched.
class DriverExitHandlers {
 public:
  DriverExitHandlers(const Process& process, const CallIdentity& identity);
  DriverExitHandlers(const DriverExitHandlers&) = delete;
  DriverExitHandlers& operator=(const DriverExitHandlers&) = delete;
  ~DriverExitHandlers();

 private:
  bool watches_;
};

}  // namespace gpulife::trace
