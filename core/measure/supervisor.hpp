#pragma once

#include <functional>
#include <list>

#include "measure/protocol.hpp"
#include "measure/signal_watch.hpp"
#include "measure/worker_process.hpp"
#include "model/inventory.hpp"
#include "plugin/installation.hpp"

namespace gpulife {

struct Launch {
  Job job;
  EnvironmentChanges environment;
  int processes = 1;
  double timeout = 60;
  bool held_open = false;  // Another worker keeps a context on the same devices meanwhile.
  bool profiled = false;
};

struct Outcome {
  Sample sample;
  Fields report;
};

// Runs workers under a deadline, and returns whatever they do.
class Supervisor {
 public:
  explicit Supervisor(Installation installation) : installation_(std::move(installation)) {}

  // After a request to stop, the status is `interrupted` and nothing more is started.
  Outcome run(const Launch& launch);

  bool stop_requested() { return signals_.stop_requested(); }
  const Installation& installation() const { return installation_; }
  Path new_scratch_directory() { return scratch_.new_subdirectory(); }

  // Called about once a second while a worker runs.
  void set_heartbeat(std::function<void()> heartbeat) { heartbeat_ = std::move(heartbeat); }

 private:
  Outcome run_once(const Launch& launch);
  Outcome run_beside_holder(const Launch& launch);
  void await_end(std::list<WorkerProcess>& workers, double deadline);
  bool wait_until(const std::function<bool()>& done, double deadline, double poll_interval);

  Installation installation_;
  SignalWatch signals_;
  ScratchDirectory scratch_;
  std::function<void()> heartbeat_;
};

}  // namespace gpulife
