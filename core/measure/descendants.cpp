#include "measure/descendants.hpp"

#include <unistd.h>

#include <cstdlib>
#include <map>

#include "measure/startup/process/address_space.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpulife {

std::set<int> all_processes() {
  // In a container that shows its host's /proc, the numbers there are of other processes.
  std::error_code no_proc;
  if (std::filesystem::read_symlink("/proc/self", no_proc) != std::to_string(getpid())) return {};
  std::set<int> pids;
  for (const auto& entry : list_directory("/proc")) {
    if (const auto pid = parse_integer(entry.filename().string())) pids.insert(*pid);
  }
  return pids;
}

int parent_of_process(int pid, bool zombie_too) {
  const auto status = read_process_file(pid, "status");
  const auto number = [&](std::string_view key) {
    const auto at = status.find(key);
    return at == std::string::npos ? 0 : std::strtol(&status[at + key.size()], nullptr, 10);
  };
  const bool counts = number("\nTgid:") == pid && (zombie_too || !contains(status, "\nState:\tZ"));
  return counts ? static_cast<int>(number("\nPPid:")) : 0;
}

std::vector<int> Descendants::look() {
  const auto alive = all_processes();
  std::erase_if(strangers_, [&](int pid) { return !alive.contains(pid); });
  std::map<int, std::vector<int>> children;
  for (const int pid : alive) {
    if (pid != root_ && !strangers_.contains(pid))
      children[parent_of_process(pid, true)].push_back(pid);
  }
  const auto take_all_below = [&](std::vector<int> found) {
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (const auto below = children.extract(found[i]))
        found.insert(found.end(), below.mapped().begin(), below.mapped().end());
    }
    return found;
  };
  auto own = take_all_below({root_});
  own.erase(own.begin());
  // A process whose parent ended during this look is in neither list, and is read again next time.
  std::vector<int> others(strangers_.begin(), strangers_.end());
  if (root_ != 1) others.push_back(1);
  for (const int pid : take_all_below(others)) strangers_.insert(pid);
  return own;
}

}  // namespace gpulife
