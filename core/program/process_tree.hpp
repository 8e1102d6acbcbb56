#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "linux/processes.hpp"
#include "support/text.hpp"

namespace gpulife {

// A ProcessTree has seen these things of a program's processes. The lists hold their names.
struct ProcessSightings {
  Strings untraced;
  Strings running;                           // At the last look.
  std::map<int, std::int64_t> last_seen_ns;  // By process, for the most recent few thousand.
};

// This watches a program's processes for those that the tracer cannot be in: static or setuid
// programs, and those started with a cleared environment.
class ProcessTree {
 public:
  explicit ProcessTree(Descendants processes) : processes_(std::move(processes)) {}

  // Returns the processes that are there now.
  std::vector<int> look();

  ProcessSightings seen;

 private:
  struct Member {
    std::string name;
    std::string start_values;  // The kernel gives new ones at an exec, also of the same program.
    int looks_without_tracer = 0;
    bool traced = false;
  };

  void inspect(int pid, Member& member);

  Descendants processes_;
  std::map<int, Member> members_;
};

}  // namespace gpulife
