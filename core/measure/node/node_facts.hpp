#pragma once

#include "linux/system_root.hpp"
#include "record/privacy/stand_ins.hpp"
#include "record/record.hpp"

namespace gpulife {

// The scheduler's name for this node, or else the host name.
std::string node_name();

// Name, operating system, CPU, memory, NUMA layout, GPU kernel modules and GPU-related variables.
Node describe_node(const SystemRoot& root);

// The names of this node and this user.
PrivateNames private_names();

// What sysfs knows of the device at this PCI address.
Facts pci_facts(const SystemRoot& root, const std::string& address);

// The type of the file system that holds the path, going by the mount table alone.
std::string file_system_of(const SystemRoot& root, const std::string& path);

}  // namespace gpulife
