#include "features/check/watchdog.hpp"

#include <poll.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <future>

#include "features/check/health_tuning.hpp"

namespace gpulife {

Watchdog::Watchdog(double seconds, std::function<void(const std::string&)> say)
    : say_(std::move(say)),
      due_(
          std::chrono::steady_clock::now() +
          std::chrono::milliseconds(std::llround((seconds - health_tuning::watchdog_lead) * 1e3))) {
  // The thread inherits the mask, and must not take the signals that the executor waits for.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  thread_ = std::thread([this] { watch(); });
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

void Watchdog::set_activity(std::string activity, int status) {
  const std::lock_guard lock(mutex_);
  activity_ = std::move(activity);
  status_ = status;
}

std::chrono::duration<double> Watchdog::patience_with_a_file() const {
  return std::chrono::duration<double>(health_tuning::patience_with_a_file(seconds_left()));
}

bool Watchdog::write_all(const std::vector<Output>& outputs, int status_if_stuck) {
  std::vector<std::future<bool>> results;
  for (const auto& [activity, write] : outputs) {
    set_activity(activity, status_if_stuck);
    results.push_back(std::async(write));
    results.back().wait_for(patience_with_a_file());
  }
  bool written = true;
  for (std::size_t i = 0; i < results.size(); ++i) {
    set_activity(outputs[i].activity, status_if_stuck);
    try {
      written &= results[i].get();
    } catch (const std::exception& error) {
      say_(error.what());
      written = false;
    }
  }
  return written;
}

double Watchdog::seconds_left() const {
  return std::chrono::duration<double>(due_ - std::chrono::steady_clock::now()).count();
}

void Watchdog::watch() {
  std::unique_lock lock(mutex_);
  const auto is_dismissed = [this] { return dismissed_; };
  if (woken_.wait_until(lock, due_, is_dismissed)) return;
  // Woken late, the whole process was suspended, and the main thread deserves a moment.
  const bool late = seconds_left() < -health_tuning::lateness_of_suspension;
  if (late && woken_.wait_for(lock, std::chrono::seconds(health_tuning::seconds_after_suspension),
                              is_dismissed))
    return;
  // Standard error may be the very pipe that is full.
  pollfd errors{STDERR_FILENO, POLLOUT, 0};
  if (poll(&errors, 1, 0) > 0 && errors.revents == POLLOUT) {
    say_("the deadline passed while " + activity_ +
         ". Check that the file system, or the program that reads the output, answers.");
  }
  _exit(status_);
}

}  // namespace gpulife
