#include "linux/resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"

namespace gpulife {
namespace {

// "0-3,8"
std::set<int> numbers_in(const std::string& list) {
  constexpr int most = 1 << 16;
  std::set<int> numbers;
  for (const auto& range : split_list(list)) {
    const auto ends = split(range, '-');
    const int last = std::min(most, parse_integer(ends.back()).value_or(-1));
    for (int number = parse_integer(ends.front()).value_or(most); number <= last; ++number)
      numbers.insert(number);
  }
  return numbers;
}

// The least room under any limit from the group up to the root. Cached files give way.
double room_in_group(const SystemRoot& root, const Path& mount, Path group, bool version_2) {
  double room = 0x1p62;
  for (;; group = group.parent_path()) {
    const auto folder = mount / group.relative_path();
    const auto limit =
        parse_number(root.read(folder / (version_2 ? "memory.max" : "memory.limit_in_bytes")));
    const auto used =
        parse_number(root.read(folder / (version_2 ? "memory.current" : "memory.usage_in_bytes")));
    const auto cached = parse_number(root.read_value(
        folder / "memory.stat", version_2 ? "inactive_file" : "total_inactive_file", ' '));
    if (limit) room = std::min(room, *limit - std::max(0.0, used.value_or(0) - cached.value_or(0)));
    if (!group.has_relative_path()) return room;
  }
}

}  // namespace

std::map<int, std::vector<std::uint32_t>> usable_numa_nodes(const SystemRoot& root) {
  const auto allowed_cpus = numbers_in(root.read_value("/proc/self/status", "Cpus_allowed_list"));
  const auto allowed_nodes = numbers_in(root.read_value("/proc/self/status", "Mems_allowed_list"));
  std::map<int, std::vector<std::uint32_t>> nodes;
  for (const int node : numbers_in(root.read("/sys/devices/system/node/online"))) {
    if (!allowed_nodes.empty() && !allowed_nodes.contains(node)) continue;
    for (const int cpu : numbers_in(
             root.read("/sys/devices/system/node/node" + std::to_string(node) + "/cpulist"))) {
      if (allowed_cpus.empty() || allowed_cpus.contains(cpu))
        nodes[node].push_back(static_cast<std::uint32_t>(cpu));
    }
  }
  return nodes;
}

std::uint64_t free_host_bytes(const SystemRoot& root) {
  const auto available = root.read_value("/proc/meminfo", "MemAvailable");
  const auto kibibytes = parse_number(available.substr(0, available.find(' ')));
  double bytes = kibibytes ? *kibibytes * 1024
                           : static_cast<double>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
  for (const auto& line : split_list(root.read("/proc/self/cgroup"), '\n')) {
    const auto fields = split(line, ':');
    if (fields.size() != 3) continue;
    if (fields[1].empty())
      bytes = std::min(bytes, room_in_group(root, "/sys/fs/cgroup", fields[2], true));
    if (fields[1] == "memory")
      bytes = std::min(bytes, room_in_group(root, "/sys/fs/cgroup/memory", fields[2], false));
  }
  return static_cast<std::uint64_t>(std::max(0.0, bytes));
}

}  // namespace gpulife
