#include "linux/processes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>
#include <map>

#include "linux/system_root.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::set<int> numbered_entries(const Path& directory) {
  std::set<int> numbers;
  for (const auto& entry : list_directory(directory)) {
    if (const auto number = parse_integer(entry.filename().string())) numbers.insert(*number);
  }
  return numbers;
}

}  // namespace

std::string process_path(int pid, const std::string& name) {
  return "/proc/" + std::to_string(pid) + "/" + name;
}

Descriptor open_process_file(int pid, const std::string& name) {
  return Descriptor(open(process_path(pid, name).c_str(), O_RDONLY | O_CLOEXEC));
}

std::string read_process_file(int pid, const std::string& name) {
  const auto file = open_process_file(pid, name);
  std::string text;
  std::array<char, 4096> block;
  for (ssize_t got = 0; file && (got = ::read(file.get(), block.data(), block.size())) > 0;)
    text.append(block.data(), static_cast<std::size_t>(got));
  return text;
}

std::string read_process_link(int pid, const std::string& name) {
  std::array<char, PATH_MAX> target;
  const auto size = readlink(process_path(pid, name).c_str(), target.data(), target.size());
  return {target.data(), size < 0 ? 0 : static_cast<std::size_t>(size)};
}

std::string process_name(int pid) { return trim(read_process_file(pid, "comm")); }

std::string process_status(int pid, const std::string& key) {
  return SystemRoot("/").read_value(process_path(pid, "status"), key);
}

std::string wait_channel_of(int pid) {
  const auto channel = trim(read_process_file(pid, "wchan"));
  return channel == "0" ? "" : channel;
}

std::set<int> threads_of(int pid) { return numbered_entries(process_path(pid, "task")); }

std::set<int> open_descriptors() { return numbered_entries("/proc/self/fd"); }

std::set<int> all_processes() {
  // In a container that shows its host's /proc, the numbers there are of other processes.
  std::error_code no_proc;
  if (std::filesystem::read_symlink("/proc/self", no_proc) != std::to_string(getpid())) return {};
  return numbered_entries("/proc");
}

NewestProcess::NewestProcess() : load_file_(open("/proc/loadavg", O_RDONLY | O_CLOEXEC)) {}

// The file ends with that number.
int NewestProcess::pid() const {
  const auto load = read_at(load_file_.get(), 0, 128);
  return parse_integer(trim(load.substr(load.rfind(' ') + 1))).value_or(0);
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
