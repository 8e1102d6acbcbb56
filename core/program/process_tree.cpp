#include "program/process_tree.hpp"

#include <algorithm>
#include <fstream>

#include "linux/whole_process_name.hpp"
#include "support/clock.hpp"

namespace gpulife {

std::vector<int> ProcessTree::look() {
  constexpr std::size_t most_remembered = 4096;
  const auto now_ns = monotonic_ns();
  auto alive = processes_.look();
  std::erase_if(members_,
                [&](const auto& entry) { return std::ranges::count(alive, entry.first) == 0; });
  seen.running.clear();
  for (const int pid : alive) {
    inspect(pid, members_[pid]);
    add_once(seen.running, members_[pid].name);
    seen.last_seen_ns[pid] = now_ns;
    if (seen.last_seen_ns.size() > most_remembered)
      seen.last_seen_ns.erase(seen.last_seen_ns.begin());
  }
  return alive;
}

// Its maps are read only until the tracer is found, and again when it has become another program.
void ProcessTree::inspect(int pid, Member& member) {
  const auto name = whole_process_name(pid);
  const auto start_values = read_process_file(pid, "auxv");
  if (name != member.name || start_values != member.start_values) member = {name, start_values};
  if (member.traced) return;
  std::ifstream maps(process_path(pid, "maps"));
  bool has_memory = !maps.is_open();  // Forbidden, as for a setuid program.
  for (std::string line; !member.traced && std::getline(maps, line); has_memory = true) {
    member.traced = contains(line, "memfd:gpulife-trace");
  }
  // Twice, since one look may fall between exec and the loader's start.
  if (!member.traced && has_memory && !name.empty() && ++member.looks_without_tracer > 1)
    add_once(seen.untraced, name);
}

}  // namespace gpulife
