#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gpulife {

// A traced program's driver calls and its account, in seconds from its start.
struct Timeline {
  struct Span {
    std::string name;
    std::string activity;
    int process = 0;
    int thread = 0;
    double begin = 0;
    double seconds = 0;
  };

  std::vector<Span> spans;
  std::map<int, std::string> process_names;
  std::map<std::pair<int, int>, std::string> thread_names;  // By process and thread.
  std::uint64_t dropped = 0;                                // Calls beyond what a timeline holds.
};

}  // namespace gpulife
