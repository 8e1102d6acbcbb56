#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace gpulife {

// What the keeper has seen of the program, on a page that it shares with gpulife.
struct KeptProgram {
  std::atomic<int> pid;
  std::atomic<int> fork_error;
  std::atomic<int> wait_status;
  std::atomic<std::int64_t> spawned_ns;
  std::atomic<std::int64_t> ended_ns;  // 0 while it runs.
};

// The keeper is a process between gpulife and one run of a program. It adopts the program's
// orphans, so the program's processes are exactly those below it: daemons are, and gpulife's other
// children are not. It ends with the last of them. gpulife gets SIGCHLD when either of the two
// ends.
class ProcessKeeper {
 public:
  // Unless it `leaves_daemons`, no process outlives this object, or gpulife.
  explicit ProcessKeeper(bool leaves_daemons);
  ProcessKeeper(const ProcessKeeper&) = delete;
  ProcessKeeper& operator=(const ProcessKeeper&) = delete;
  ~ProcessKeeper();

  // `become_program` is called in the program's process, with all signals blocked, and must not
  // return. `note_killed_orphan` is called in the keeper's, with the process and its signal.
  void start(const std::function<void()>& become_program,
             const std::function<void(int, int)>& note_killed_orphan);

  int pid() const { return pid_; }
  const KeptProgram& program() const { return *program_; }
  bool has_processes();

  // Sends SIGTERM to all processes, the first time that it is called.
  void ask_to_stop();
  // Call it again and again after that, until it says that there is nothing more to wait for. It
  // kills the processes when their time is up, or at once `in_a_hurry`.
  bool is_stopping(bool in_a_hurry = false);

 private:
  [[noreturn]] void keep(int gpulife, const std::function<void()>& become_program,
                         const std::function<void(int, int)>& note_killed_orphan);
  bool reap(const std::function<void(int, int)>& note_killed_orphan);
  void signal_all(int number) const;

  bool leaves_daemons_;
  std::shared_ptr<KeptProgram> program_;
  int pid_ = 0;
  bool is_alive_ = false;
  std::int64_t kill_at_ns_ = 0;
};

}  // namespace gpulife
