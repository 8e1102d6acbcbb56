#pragma once

#include <set>
#include <utility>
#include <vector>

namespace gpulife {

// The numbers of all processes that /proc shows.
std::set<int> all_processes();

// 0 for a thread, and for a process that is gone. A zombie has a parent only if it is asked for.
int parent_of_process(int pid, bool zombie_too = false);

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
