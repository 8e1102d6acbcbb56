#pragma once

#include <csignal>

#include "support/files.hpp"

namespace gpulife {

// A signal does not say whether it was sent to gpulife alone, or to the whole job. So a worker
// stands beside the program in its process group, and tells whether it got that signal too. It has
// another name and another file than gpulife, so that `pkill gpulife` and `pidof` miss it.
class SignalWitness {
 public:
  // A witness that cannot be started has got no signal.
  explicit SignalWitness(const Path& worker);
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // Waits a moment, since a scheduler signals a job's processes one by one.
  bool also_got(const siginfo_t& signal);

 private:
  int sender_of(int number);

  Descriptor socket_;
  int pid_ = 0;
};

}  // namespace gpulife
