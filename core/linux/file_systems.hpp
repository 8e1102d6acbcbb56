#pragma once

#include <string>

#include "support/text.hpp"

namespace gpulife {

// By the type that /proc/self/mounts gives.
inline bool is_network_file_system(const std::string& type) {
  return contains(Strings{"nfs", "nfs4", "lustre", "gpfs", "beegfs", "ceph", "cifs", "smb3", "afs",
                          "panfs", "wekafs", "glusterfs", "fuse.glusterfs", "fuse.sshfs", "dvs"},
                  type);
}

}  // namespace gpulife
