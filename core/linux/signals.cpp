#include "linux/signals.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <map>
#include <utility>

#include "support/clock.hpp"

namespace gpulife {

bool asks_to_stop(int signal) {
  constexpr std::array named{SIGHUP,  SIGINT,  SIGQUIT,   SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU,
                             SIGALRM, SIGPROF, SIGVTALRM, SIGIO,   SIGPWR,  SIGPIPE, SIGSTKFLT};
  return std::ranges::count(named, signal) > 0 || (signal >= SIGRTMIN && signal <= SIGRTMAX);
}

SignalWatch::SignalWatch() : last_running_(monotonic_seconds()) {
  std::signal(SIGCHLD, SIG_DFL);  // If ignored, children would vanish without a status.
  sigemptyset(&watched_);
  // A watchdog may send SIGABRT. Blocking it does not hold back gpulife's own abort().
  for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGCONT, SIGABRT})
    sigaddset(&watched_, number);
  for (int number = 1; number <= SIGRTMAX; ++number) {
    // One that is ignored, as under nohup, would not have ended the run.
    struct sigaction action {};
    if (asks_to_stop(number) && sigaction(number, nullptr, &action) == 0 &&
        action.sa_handler == SIG_DFL)
      sigaddset(&watched_, number);
  }
  sigprocmask(SIG_BLOCK, &watched_, &previous_mask_);
}

SignalWatch::~SignalWatch() {
  drain();
  sigprocmask(SIG_SETMASK, &previous_mask_, nullptr);
}

bool SignalWatch::take_signal(double seconds) {
  double whole = 0;
  const double fraction = std::modf(std::max(seconds, 0.0), &whole);
  const timespec limit{static_cast<time_t>(whole), static_cast<long>(fraction * 1e9)};
  const double began = monotonic_seconds();
  const int number = sigtimedwait(&watched_, nullptr, &limit);
  if (number < 0 && errno == EAGAIN) last_running_ = began;
  if (number == SIGCONT) {
    const double now = monotonic_seconds();
    seconds_suspended_ += now - std::exchange(last_running_, now);
  }
  stop_requested_ |= number > 0 && number != SIGCONT && number != SIGCHLD;
  return number > 0;
}

void SignalWatch::drain() {
  while (take_signal(0)) {
  }
}

void SignalWatch::wait(double seconds) { take_signal(seconds); }

bool SignalWatch::stop_requested() {
  drain();
  return stop_requested_;
}

double SignalWatch::seconds_suspended() {
  drain();
  return seconds_suspended_;
}

std::string signal_name(int number) {
  static const std::map<int, const char*> names{
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"},
      {SIGSEGV, "SIGSEGV"}, {SIGSYS, "SIGSYS"},   {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"},
      {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}, {SIGALRM, "SIGALRM"}};
  const auto found = names.find(number);
  return found == names.end() ? fmt::format("signal {}", number) : found->second;
}

}  // namespace gpulife
