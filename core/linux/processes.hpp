#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "support/descriptor.hpp"

// The processes of this machine, as /proc shows them. These are always the real ones: a test's
// SystemRoot does not apply, since gpulife itself starts, watches and signals them.
namespace gpulife {

// The path of a file in the process's folder of /proc, such as "fd/1".
std::string process_path(int pid, const std::string& name);
// That file, opened for reading; no descriptor on failure.
Descriptor open_process_file(int pid, const std::string& name);
// That file, whole, or the target of a link there; empty on failure.
std::string read_process_file(int pid, const std::string& name);
std::string read_process_link(int pid, const std::string& name);

// Its short name, as `ps` shows it; empty if it is gone.
std::string process_name(int pid);
// One value of its `status` file, such as "State" or "Uid"; empty if it is gone.
std::string process_status(int pid, const std::string& key);
// The kernel function in which it waits; empty if it runs, or if the kernel does not say.
std::string wait_channel_of(int pid);
// The numbers of its threads. The main thread has the process's own.
std::set<int> threads_of(int pid);

// The descriptors that this process has open.
std::set<int> open_descriptors();

// The numbers of all processes that /proc shows.
std::set<int> all_processes();

// 0 for a thread, and for a process that is gone. A zombie has a parent only if it is asked for.
int parent_of_process(int pid, bool zombie_too = false);

// Tells the number of the machine's newest process, which is far quicker than listing them all.
class NewestProcess {
 public:
  NewestProcess();
  // 0 if it cannot be read.
  int pid() const;

 private:
  Descriptor load_file_;
};

// Finds the processes below one process. It remembers the others, so a later look reads little.
class Descendants {
 public:
  // The `strangers` are left out, and so are all below them.
  explicit Descendants(int root, std::set<int> strangers = {})
      : root_(root), strangers_(std::move(strangers)) {}

  // Parents come before their children. Zombies count, since their other threads may still run.
  std::vector<int> look();

 private:
  int root_;
  std::set<int> strangers_;
};

}  // namespace gpulife
