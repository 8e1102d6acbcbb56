#pragma once

#include <future>
#include <memory>
#include <thread>

#include "plugin/trace_memory.hpp"
#include "program/observer/observations.hpp"

namespace gpulife {

// A thread of gpulife's that looks at a program's processes about once a millisecond, and notes
// what each is doing. It only reads: the program gets no signal, no thread and no hook from it.
class StartupObserver {
 public:
  // Make it before the program is started, so that the tracers know that they are watched.
  // `may_end_after_kernel` says that nothing later than the first kernel counts as ready.
  StartupObserver(std::shared_ptr<trace::Memory> memory, bool may_end_after_kernel);
  StartupObserver(const StartupObserver&) = delete;
  StartupObserver& operator=(const StartupObserver&) = delete;
  ~StartupObserver() { stop(); }

  void watch(int keeper, int pid, std::int64_t spawned_ns);
  // Ends the watch, and puts names to functions and file systems.
  const Observations& finish();

 private:
  struct Shared;

  // False if the thread is stuck, and has been left behind.
  bool stop();

  std::shared_ptr<Shared> shared_;
  Observations nothing_seen_;
  std::future<void> done_;
  std::thread thread_;
};

}  // namespace gpulife
