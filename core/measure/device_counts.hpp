#pragma once

#include <set>
#include <string>
#include <vector>

namespace gpulife {

// This reads the value of --gpus, and gives the device counts that the table is to have.
class DeviceCounts {
 public:
  // Throws InputError.
  explicit DeviceCounts(const std::string& text);
  DeviceCounts() : DeviceCounts("1,all") {}

  // Ascending; those that so many devices allow.
  std::vector<int> possible_with(int devices) const;

  // The largest count given as a number; 0 if none is.
  int largest() const { return numbers_.empty() ? 0 : *numbers_.rbegin(); }

 private:
  std::set<int> numbers_;
  bool all_ = false;
  bool sweep_ = false;
};

}  // namespace gpulife
