#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace gpulife {

// The one way to the node's /proc, /sys, /dev and /etc, so that a test can supply a tree.
class SystemRoot {
 public:
  explicit SystemRoot(Path root) : root_(std::move(root)) {}

  // GPULIFE_SYSTEM_ROOT, or the real one.
  static SystemRoot from_environment();

  Path locate(const Path& path) const { return root_ / path.relative_path(); }

  // Trimmed; empty if unreadable.
  std::string read(const Path& path) const;

  // In a file of "name: value" lines, the first value of that name.
  std::string read_value(const Path& path, std::string_view name, char separator = ':') const;

  // Sorted file names.
  std::vector<std::string> list(const Path& directory) const;

 private:
  Path root_;
};

}  // namespace gpulife
