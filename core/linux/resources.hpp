#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "linux/system_root.hpp"

// What this job may use of the node.
namespace gpulife {

// The NUMA nodes on which it may have both CPUs and memory, each with those CPUs.
std::map<int, std::vector<std::uint32_t>> usable_numa_nodes(const SystemRoot& root);

// Bytes that it could still take without swapping, or meeting its control group's limit.
std::uint64_t free_host_bytes(const SystemRoot& root);

}  // namespace gpulife
