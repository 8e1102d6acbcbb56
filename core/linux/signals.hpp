#pragma once

#include <csignal>
#include <string>

namespace gpulife {

// While one of these lives, a signal that would end gpulife is only a request to stop. That holds
// for Ctrl-C and SIGTERM, and for the warnings that schedulers send, such as SIGUSR1 and SIGXCPU.
class SignalWatch {
 public:
  SignalWatch();
  SignalWatch(const SignalWatch&) = delete;
  SignalWatch& operator=(const SignalWatch&) = delete;
  ~SignalWatch();

  // Returns when a child changes state, a signal comes, or the time is up.
  void wait(double seconds);

  bool stop_requested();

  // How long gpulife has been suspended so far, by Ctrl-Z or a scheduler. It cannot see when a
  // suspension began, so this errs on the long side, and grows with every SIGCONT.
  double seconds_suspended();

 private:
  bool take_signal(double seconds);
  void drain();

  sigset_t watched_{};
  sigset_t previous_mask_{};
  bool stop_requested_ = false;
  double last_running_ = 0;  // No suspension before this moment is still to be counted.
  double seconds_suspended_ = 0;
};

// Whether a process that this signal has ended was told to stop, rather than crashed.
bool asks_to_stop(int signal);

// "SIGSEGV"
std::string signal_name(int number);

}  // namespace gpulife
