#include "program/program_signals.hpp"

#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "linux/spawning.hpp"

namespace gpulife {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};

}  // namespace

bool is_stopping_signal(int number) { return std::ranges::count(stopping_signals, number) > 0; }

// Job control's stop signals are left alone: they stop both processes, as they should.
sigset_t relayed_signals() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int number : {SIGTSTP, SIGTTIN, SIGTTOU, SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    sigdelset(&signals, number);
  return signals;
}

const InheritedSignals& take_over_signals() {
  static const InheritedSignals inherited = [] {
    InheritedSignals before{};
    const auto relayed = relayed_signals();
    sigprocmask(SIG_BLOCK, &relayed, &before.mask);
    sigaction(SIGCHLD, nullptr, &before.child_action);
    std::signal(SIGCHLD, SIG_DFL);
    return before;
  }();
  return inherited;
}

bool is_ignored(int number) {
  struct sigaction action {};
  return sigaction(number, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

int take_signal(const sigset_t& signals, std::int64_t longest_wait_ns, siginfo_t* signal) {
  constexpr std::int64_t under_a_second_ns = 999'999'999;
  const timespec longest{0, std::clamp<std::int64_t>(longest_wait_ns, 0, under_a_second_ns)};
  return std::max(0, sigtimedwait(&signals, signal, &longest));
}

sigset_t only_signal(int number) {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  return only;
}

int exec_with(const InheritedSignals& signals, const std::vector<char*>& words) {
  sigaction(SIGCHLD, &signals.child_action, nullptr);
  sigprocmask(SIG_SETMASK, &signals.mask, nullptr);
  execvp(words[0], words.data());
  return errno;
}

bool stop_is_pending() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(stopping_signals, [&](int number) {
    return sigismember(&pending, number) == 1 && !is_ignored(number);
  });
}

int become_command(Strings command) { return exec_with(take_over_signals(), c_strings(command)); }

void end_like(int wait_status) {
  if (!WIFSIGNALED(wait_status)) _exit(WEXITSTATUS(wait_status));
  const int number = WTERMSIG(wait_status);
  const rlimit no_core_file{0, 0};  // It would replace the program's.
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::signal(number, SIG_DFL);
  const auto only = only_signal(number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(number);
  _exit(128 + number);
}

}  // namespace gpulife
