#pragma once

#include <ctime>
#include <map>
#include <optional>

#include "linux/thread_state.hpp"
#include "program/observer/observations.hpp"
#include "program/observer/python/stack_meaning.hpp"
#include "program/observer/stack_history.hpp"
#include "support/descriptor.hpp"

namespace gpulife {

std::int64_t thread_cpu_ns();

// Nearly every call passes through these, so their time goes to whoever called them.
bool is_run_time_library(std::string_view path);

// Where a wait for this file is listed. The loader tries subdirectories for each kind of CPU, which
// mostly do not exist, so those count as the directory that it searches.
std::string directory_read_for(std::string_view path);

// Spaces out a costly reading, so that it takes at most a twentieth of the time.
class Throttle {
 public:
  bool is_due(std::int64_t now_ns) const { return now_ns >= next_ns_; }
  // Takes what thread_cpu_ns() was before the reading.
  void done(std::int64_t began_ns, std::int64_t least_gap_ns = 0);

 private:
  std::int64_t next_ns_ = 0;
};

// One living process of the program, as the observer looks at it from outside.
class WatchedProcess {
 public:
  // A process that was forked starts with its parent's libraries.
  WatchedProcess(ObservedProcess& record, ElfFiles& files, const WatchedProcess* parent);

  ObservedProcess& record() const { return record_; }
  // The program's name; for Python, with its script or module.
  const std::string& name();
  // Whether it is a shell that merely runs a command for its parent.
  bool is_shell();

  // From the tracer's log. An empty path is a new program.
  void note_library(std::string_view path, Address base);

  // The first step of a look. False if the process has ended.
  bool read_state(std::int64_t now_ns);
  const ThreadState& state() const { return state_; }
  // Whether any of its threads ran, or waited for a file, just now.
  bool is_busy() const;
  // Whether nothing can have changed since the last look.
  bool is_as_before() const { return is_as_before_; }

  // Nothing if the thread runs no Python.
  std::optional<PythonMeaning> python_meaning(int thread);
  // What a thread does that runs or waits for a file. `library` is the one that it is loading.
  ProcessActivity work_of(int thread, const ThreadState& state,
                          const std::optional<PythonMeaning>& python, std::string_view library);
  // Another thread that runs or waits for a file.
  std::optional<std::pair<int, ThreadState>> working_thread();

  ThreadState state_of(int thread) const;
  // The main thread's file `syscall`.
  const std::string& blocking_call_text() const { return call_; }
  const AddressSpace& mapped_space();
  // All of it, with its lines. Empty if the thread runs no Python, or if that cannot be read.
  PythonStack python_stack(int thread);
  // Of a fixed size, up to the stack's top. It lasts until the next copy; null if there is none.
  const std::vector<Address>* copy_of_stack(int thread);

  // While the thread waits for it.
  void note_driver_start(int thread);

 private:
  void note_signs_of_progress();
  void read_environment();
  void refresh_map(bool at_once = false);
  void find_python();
  void note_compiled(const std::string& source);
  ProcessActivity native_work(int thread);
  std::string faulted_file(Address instruction);

  ObservedProcess& record_;
  ElfFiles& files_;
  AddressSpace space_;
  Descriptor call_file_;
  Descriptor turns_file_;
  Descriptor io_file_;
  std::string turns_;
  std::uint64_t writes_ = 0;
  clockid_t cpu_clock_{};
  std::int64_t now_ns_ = 0;
  std::int64_t cpu_ns_ = 0;
  std::int64_t last_ran_ns_ = 0;
  std::string call_;
  ThreadState state_;
  bool is_as_before_ = false;
  std::string name_;
  Address libc_base_ = 0;
  bool map_is_stale_ = true;
  bool may_have_python_ = true;
  Throttle map_throttle_;
  Throttle name_throttle_;
  Throttle thread_throttle_;
  Throttle environment_throttle_;
  std::int64_t map_read_ns_ = 0;
  std::optional<PythonInterpreter> python_;
  bool has_run_python_ = false;  // Beyond what the interpreter imports for itself.
  std::size_t compiling_looks_ = 0;
  std::size_t looks_per_source_ = 1;
  std::map<int, StackHistory> stacks_;
  int last_worker_ = 0;
};

}  // namespace gpulife
