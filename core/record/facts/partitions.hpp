#pragma once

#include <string>
#include <vector>

#include "record/inventory.hpp"

// A GPU may be split into partitions, each of which is a Device with the GPU's PCI address.
namespace gpulife {

// The vendor's word for such a part; empty for a whole GPU.
inline std::string partition_kind(const Device& device) { return fact(device.facts, "partition"); }
inline bool is_partition(const Device& device) { return device.facts.contains("partition"); }

// Whether the driver shows the device only to a process from which all others are hidden.
inline bool is_only_alone(const Device& device) { return device.facts.contains("only_alone"); }

bool has_partitions(const std::vector<Device>& devices);

// Counts a GPU once, however many of its partitions there are.
int whole_gpus(const std::vector<Device>& devices);

// "2 GPUs and 7 MIG instances"
std::string partitions_text(const std::vector<Device>& devices);

}  // namespace gpulife
