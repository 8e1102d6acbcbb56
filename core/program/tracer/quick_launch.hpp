#pragma once

#include "program/tracer/accounts.hpp"

namespace gpulife::trace {

// The monotonic clock, continued by the processor's own counter for a few milliseconds at a time.
// The system's clock waits for all earlier instructions, which a launch cannot afford.
class QuickClock {
 public:
  std::int64_t now_ns();

 private:
  std::int64_t read_system_clock();

  std::uint64_t ticks_then_ = 0;
  std::int64_t ns_then_ = 0;
  std::uint64_t ticks_trusted_ = 0;  // For how long after that; 0 until the rate is known.
  double ns_per_tick_ = 0;
};

// A thread of the program. It counts and times its launches in a place of its own, with no lock.
class LaunchingThread {
 public:
  // False if this launch must go the way of other calls: it is the first of its kind, or another
  // thread is launching, whose time must not be counted twice.
  bool begin_launch(Process& process, const CallIdentity& identity);
  // Null if the program became ready meanwhile.
  ThreadLaunches* end_launch();

  bool inside_driver = false;

 private:
  void claim_place(Process& process);

  const Process* process_ = nullptr;  // A forked child has another.
  ThreadLaunches* launches_ = nullptr;
  ThreadLaunches::Total* total_ = nullptr;
  QuickClock clock_;
};

// The loader keeps room for so small a block of an auditor's. The general way to find it is a call.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local LaunchingThread this_thread;

}  // namespace gpulife::trace
