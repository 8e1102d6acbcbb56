#include "measure/device_counts.hpp"

#include <fmt/core.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {

DeviceCounts::DeviceCounts(const std::string& text) {
  constexpr int most_devices = 4096;
  for (const auto& piece : split(lower(text), ',')) {
    const auto item = trim(piece);
    if (item == "all" || item == "sweep") {
      (item == "all" ? all_ : sweep_) = true;
      continue;
    }
    const auto bounds = split(item, '-');
    const int first = parse_integer(trim(bounds.front())).value_or(0);
    const int last = parse_integer(trim(bounds.back())).value_or(0);
    if (bounds.size() > 2 || first < 1 || last < first || last > most_devices) {
      throw InputError(fmt::format(
          "--gpus takes device counts such as 1, 1,2,4, 1-4, all or sweep, not '{}'. To choose "
          "devices by index, use --devices.",
          text));
    }
    for (int count = first; count <= last; ++count) numbers_.insert(count);
  }
}

std::vector<int> DeviceCounts::possible_with(int devices) const {
  std::vector<int> counts;
  for (int count = 1; count <= devices; ++count) {
    if (sweep_ || numbers_.contains(count) || (all_ && count == devices)) counts.push_back(count);
  }
  return counts;
}

}  // namespace gpulife
