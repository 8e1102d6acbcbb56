#pragma once

#include <map>
#include <span>

#include "measure/protocol.hpp"

// NUMA placement. libnuma is opened at run time, so that a node without it can still be probed.
namespace gpulife::probes {

// Binds this process as `numactl --cpunodebind=N --membind=N` would, but within the job's CPUs.
// Where memory cannot be bound, pages still start out on the node of the CPU that touches them.
bool bind_to_node(const ProbeOrders& orders);

// The share of the memory's pages on each node; empty if the system does not tell.
std::map<int, double> nodes_of_pages(std::span<std::uint32_t> memory);

}  // namespace gpulife::probes
