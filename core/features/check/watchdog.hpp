#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "features/check/check_status.hpp"

namespace gpulife {

// Ends the process if this object is still there after so many seconds. The executor bounds what
// a driver does; this bounds the rest, such as a file on a server that has gone.
class Watchdog {
 public:
  // One output of the check. `write` is false if it failed and has said so, and it may throw.
  struct Output {
    std::string activity;
    std::function<bool()> write;
  };

  // `say` prints a message to standard error.
  Watchdog(double seconds, std::function<void(const std::string&)> say);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  // What to blame, as "reading FILE", and the exit status to end with.
  void set_activity(std::string activity, int status);

  // How long a file may take before the check goes on beside it.
  std::chrono::duration<double> patience_with_a_file() const;

  // Each is written by a thread of its own, so that one that is stuck keeps no other from being
  // written. Returns whether all were.
  bool write_all(const std::vector<Output>& outputs, int status_if_stuck);

 private:
  double seconds_left() const;
  void watch();

  std::function<void(const std::string&)> say_;
  std::chrono::steady_clock::time_point due_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool dismissed_ = false;
  std::string activity_ = "starting";
  int status_ = unchecked_status({});
  std::thread thread_;
};

}  // namespace gpulife
