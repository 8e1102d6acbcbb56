#pragma once

#include <optional>

#include "measure/supervisor/worker_process.hpp"
#include "plugin/installation.hpp"
#include "record/sample.hpp"

namespace gpulife {

// A worker that starts a driver, makes no context, and then waits for this object to end. Other
// processes meanwhile find the GPUs started. It ends with gpulife at the latest.
class DriverHolder {
 public:
  DriverHolder(const Installation& installation, const Path& plugin);
  DriverHolder(const DriverHolder&) = delete;
  DriverHolder& operator=(const DriverHolder&) = delete;
  ~DriverHolder();

  // Waits until it holds the driver. The sample has the number of GPUs, or else the failure. After
  // a `timeout` the worker goes on trying, since the driver may only be slow.
  Sample await_start(double seconds);
  bool has_ended() { return worker_.try_reap(); }

 private:
  Job job_;
  Pipe gate_;
  WorkerProcess worker_;
};

}  // namespace gpulife
