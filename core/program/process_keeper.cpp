#include "program/process_keeper.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "linux/processes.hpp"
#include "linux/spawning.hpp"
#include "support/clock.hpp"

namespace gpulife {
namespace {

// For the processes to end after SIGTERM, and again after SIGKILL.
constexpr std::int64_t wait_after_signal_ns = 5'000'000'000;
constexpr useconds_t between_kills_us = 10'000;

}  // namespace

ProcessKeeper::ProcessKeeper(bool leaves_daemons)
    : leaves_daemons_(leaves_daemons), program_(map_shared<KeptProgram>()) {}

ProcessKeeper::~ProcessKeeper() {
  if (!leaves_daemons_) {
    for (ask_to_stop(); is_stopping();) usleep(between_kills_us);
  }
  if (!is_alive_) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void ProcessKeeper::start(const std::function<void()>& become_program,
                          const std::function<void(int, int)>& note_killed_orphan) {
  const int gpulife = getpid();
  pid_ = fork();
  if (pid_ < 0) throw_errno("cannot start a process");
  is_alive_ = true;
  if (pid_ != 0) return;
  try {
    keep(gpulife, become_program, note_killed_orphan);
  } catch (const std::exception&) {
    _exit(1);  // This copy of gpulife must never return into gpulife's work.
  }
}

void ProcessKeeper::keep(int gpulife, const std::function<void()>& become_program,
                         const std::function<void(int, int)>& note_killed_orphan) {
  pid_ = getpid();
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGCHLD);
  const auto inherited = open_descriptors();
  program_->spawned_ns = monotonic_ns();
  const int child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    become_program();
  }
  (child < 0 ? program_->fork_error : program_->pid) = child < 0 ? errno : child;
  // A pipe must end when the program closes it, and SIGKILL to the job's group must miss the
  // keeper.
  for (const int descriptor : inherited) close(descriptor);
  setsid();
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  for (bool told = false; reap(note_killed_orphan) && getppid() == gpulife;) {
    if (program_->ended_ns != 0 && !std::exchange(told, true)) kill(gpulife, SIGCHLD);
    sigwaitinfo(&signals, nullptr);
  }
  const auto give_up_ns = monotonic_ns() + wait_after_signal_ns;
  while (!leaves_daemons_ && reap(note_killed_orphan) && monotonic_ns() < give_up_ns) {
    signal_all(SIGKILL);
    usleep(between_kills_us);
  }
  _exit(0);
}

// In the keeper. Returns whether any child is left.
bool ProcessKeeper::reap(const std::function<void(int, int)>& note_killed_orphan) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
    if (ended == program_->pid && program_->ended_ns == 0) {
      program_->wait_status = status;
      program_->ended_ns = monotonic_ns();
    } else if (WIFSIGNALED(status)) {
      note_killed_orphan(ended, WTERMSIG(status));
    }
  }
  return ended == 0;
}

bool ProcessKeeper::has_processes() {
  if (!is_alive_ || waitpid(pid_, nullptr, WNOHANG) == 0) return is_alive_;
  // If the keeper was killed, the kernel has killed the program too.
  if (program_->ended_ns == 0) {
    program_->wait_status = W_EXITCODE(0, SIGKILL);
    program_->ended_ns = monotonic_ns();
  }
  return is_alive_ = false;
}

void ProcessKeeper::signal_all(int number) const {
  auto all = Descendants(pid_).look();
  // Without a /proc of its own, gpulife knows of the program alone.
  if (all.empty() && program_->pid != 0 && program_->ended_ns == 0) all.push_back(program_->pid);
  for (const int pid : all) kill(pid, number);
}

// Only once, since what a program starts in order to shut down must be left to do that.
void ProcessKeeper::ask_to_stop() {
  if (kill_at_ns_ != 0 || !has_processes()) return;
  kill_at_ns_ = monotonic_ns() + wait_after_signal_ns;
  signal_all(SIGTERM);
}

bool ProcessKeeper::is_stopping(bool in_a_hurry) {
  const auto now_ns = monotonic_ns();
  if (in_a_hurry) kill_at_ns_ = std::min(kill_at_ns_, now_ns);
  if (!has_processes()) return false;
  if (now_ns >= kill_at_ns_) signal_all(SIGKILL);
  return now_ns < kill_at_ns_ + wait_after_signal_ns;
}

}  // namespace gpulife
