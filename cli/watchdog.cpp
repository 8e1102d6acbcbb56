#include "watchdog.hpp"

#include <unistd.h>

#include <csignal>

#include "console.hpp"

namespace gpulife {

Watchdog::Watchdog(double seconds) {
  // The thread inherits the mask, and must not take the signals that the supervisor waits for.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  thread_ = std::thread([this, seconds] { watch(seconds); });
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

Watchdog::~Watchdog() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

void Watchdog::now_doing(std::string activity, ExitStatus status) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
  status_ = status;
}

void Watchdog::watch(double seconds) {
  std::unique_lock lock(mutex_);
  const auto is_dismissed = [this] { return dismissed_; };
  const auto due = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  if (woken_.wait_until(lock, due, is_dismissed)) return;
  // Woken late, the whole process was suspended, and the main thread deserves a moment.
  const bool late = std::chrono::steady_clock::now() > due + std::chrono::milliseconds(50);
  if (late && woken_.wait_for(lock, std::chrono::seconds(1), is_dismissed)) return;
  print_message("the deadline passed while " + activity_ + ". Check that its file system answers.");
  _exit(static_cast<int>(status_));
}

}  // namespace gpulife
