#include "measure/supervisor/stuck_workers.hpp"

#include <unistd.h>

#include "linux/processes.hpp"
#include "measure/node/node_facts.hpp"

namespace gpulife {
namespace {

// Only comm, status and wchan are read: cmdline and maps take a lock that a stuck process may hold.
bool is_stuck_worker(int pid) {
  if (process_name(pid) != worker_name()) return false;
  const auto value = [&](const char* name) { return process_status(pid, name); };
  const auto owner = split(value("Uid"), '\t').front();
  if (owner != "0" && owner != std::to_string(getuid())) return false;
  // What a driver forks has the name too, but does not lead a group within gpulife's session.
  if (getpgid(pid) != pid || getsid(pid) == pid) return false;
  // Dead, and only waiting for an init process that does not reap.
  if (value("State").starts_with('Z') && threads_of(pid).size() <= 1) return false;
  const auto parent = process_name(parent_of_process(pid, true));
  return !parent.starts_with("gpulife") && parent != process_name(getpid());
}

}  // namespace

const std::string& worker_name() {
  constexpr std::size_t longest_process_name = 15;
  static const auto name =
      ("gpulife@" + fingerprint(node_name() + SystemRoot::from_environment().locate("/").string()))
          .substr(0, longest_process_name);
  return name;
}

std::optional<StuckWorker> find_stuck_worker() {
  for (const int pid : all_processes()) {
    if (is_stuck_worker(pid)) return {{pid, process_status(pid, "State"), wait_channel_of(pid)}};
  }
  return std::nullopt;
}

}  // namespace gpulife
