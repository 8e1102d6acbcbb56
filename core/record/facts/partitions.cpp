#include "record/facts/partitions.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace gpulife {

bool has_partitions(const std::vector<Device>& devices) {
  return std::ranges::any_of(devices, is_partition);
}

int whole_gpus(const std::vector<Device>& devices) {
  int whole = 0;
  Strings split_gpus;
  for (const auto& device : devices) {
    if (is_partition(device)) {
      add_once(split_gpus, device.pci);
    } else {
      ++whole;
    }
  }
  return whole + static_cast<int>(split_gpus.size());
}

std::string partitions_text(const std::vector<Device>& devices) {
  const auto parts = static_cast<std::size_t>(std::ranges::count_if(devices, is_partition));
  Strings counts;
  if (parts < devices.size()) counts.push_back(counted(devices.size() - parts, "GPU"));
  if (parts > 0)
    counts.push_back(counted(parts, partition_kind(*std::ranges::find_if(devices, is_partition))));
  return spoken_list(counts);
}

}  // namespace gpulife
