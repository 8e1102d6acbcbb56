#pragma once

#include <string>
#include <vector>

namespace gpulife {

// A flag means the same in every command that takes it, so each is defined once.
struct Flag {
  std::string name;
  std::string value;  // As the help shows it; empty for a switch.
  std::string help;
  char letter = '\0';
};

const std::vector<Flag>& all_flags();
const Flag* find_flag(const std::string& name);

}  // namespace gpulife
