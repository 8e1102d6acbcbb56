#include "measure/node/node_facts.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "linux/system_root.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/vendor_hooks.hpp"
#include "record/facts/vendor_names.hpp"
#include "record/inventory.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::string container_kind(const SystemRoot& root, const Facts& environment) {
  if (environment.contains("KUBERNETES_SERVICE_HOST")) return "kubernetes";
  std::error_code ignored;
  for (const auto& [marker, kind] :
       {std::pair("/.singularity.d", "apptainer"), std::pair("/run/.containerenv", "podman"),
        std::pair("/.dockerenv", "docker")}) {
    if (std::filesystem::exists(root.locate(marker), ignored)) return kind;
  }
  const auto named = root.read("/run/systemd/container");
  return std::ranges::count(vendor_list(), named, &VendorNames::false_container) > 0 ? "" : named;
}

std::string scheduler_of(const Facts& environment) {
  for (const auto& [variable, name] :
       {std::pair("SLURM_JOB_ID", "slurm"), std::pair("PBS_JOBID", "pbs"),
        std::pair("LSB_JOBID", "lsf"), std::pair("FLUX_JOB_ID", "flux")}) {
    if (environment.contains(variable)) return name;
  }
  return {};
}

// The variable's one byte follows four bytes of attributes.
bool has_secure_boot(const SystemRoot& root) {
  return root.read("/sys/firmware/efi/efivars/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c")
      .ends_with('\1');
}

std::string system_preload(const SystemRoot& root) {
  Strings libraries;
  for (const auto& line : split(root.read("/etc/ld.so.preload"), '\n')) {
    for (const auto& word : split_list(line.substr(0, line.find('#')), ' '))
      libraries.push_back(word);
  }
  return join(libraries, " ");
}

// Only `comm` is read. A process's other files can block while it hangs in the driver.
std::string pollers(const SystemRoot& root) {
  constexpr std::size_t longest_comm = 15;
  Strings running;
  for (const auto& entry : root.list("/proc")) {
    if (parse_integer(entry)) running.push_back(root.read(Path("/proc") / entry / "comm"));
  }
  Strings found;
  for (const auto& name : gpu_poller_names()) {
    if (contains(running, name.substr(0, longest_comm))) found.push_back(name);
  }
  return join(found, ", ");
}

// Where a program runs on this node, and what runs beside it: the container, WSL, the scheduler,
// Secure Boot, preloaded libraries, and programs that poll a GPU driver. A fact that could set two
// nodes apart is "none" rather than missing, so that a comparison can tell it from one not
// recorded.
Facts surrounding_facts(const SystemRoot& root, const Facts& environment) {
  const auto or_none = [](const std::string& value) { return value.empty() ? "none" : value; };
  return {{"container", container_kind(root, environment)},
          {"scheduler", scheduler_of(environment)},
          {fact_key::secure_boot, has_secure_boot(root) ? "on" : ""},
          {"preload", or_none(trim(fact(environment, "LD_PRELOAD")))},
          {fact_key::system_preload, or_none(system_preload(root))},
          {fact_key::gpu_pollers, or_none(pollers(root))}};
}

std::string memory_bytes(const SystemRoot& root) {
  const auto amount = root.read_value("/proc/meminfo", "MemTotal");
  const auto kibibytes = parse_number(amount.substr(0, amount.find(' ')));
  return kibibytes ? std::to_string(static_cast<std::uint64_t>(*kibibytes * 1024)) : "";
}

Facts known_only(Facts facts) {
  std::erase_if(facts, [](const auto& entry) { return entry.second.empty(); });
  return facts;
}

}  // namespace

std::string node_name() {
  utsname system{};
  uname(&system);
  const auto scheduler_name = fact(environment_with({}), "SLURMD_NODENAME");
  return scheduler_name.empty() ? system.nodename : scheduler_name;
}

Node describe_node(const SystemRoot& root) {
  utsname system{};
  uname(&system);
  const auto environment = environment_with({});
  const auto os = root.read_value("/etc/os-release", "PRETTY_NAME", '=');
  Node node{.name = node_name(),
            .facts = known_only({
                {"os", replace_all(os, "\"", "")},
                {fact_key::os_kernel, root.read("/proc/sys/kernel/osrelease")},
                {"architecture", system.machine},
                {"cpu", root.read_value("/proc/cpuinfo", "model name")},
                {"cpus_online", root.read("/sys/devices/system/cpu/online")},
                {"cpus_allowed", root.read_value("/proc/self/status", "Cpus_allowed_list")},
                {fact_key::cpu_governor,
                 root.read("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")},
                {fact_key::memory_bytes, memory_bytes(root)},
                {"numa_nodes", root.read("/sys/devices/system/node/online")},
            }),
            .environment = gpu_variables(environment)};
  node.facts.merge(known_only(surrounding_facts(root, environment)));
  for (const auto& facts : node_facts_by_vendor(root, environment)) {
    // Several vendors may give one fact, such as the problems with their device files.
    for (const auto& [name, value] : known_only(facts)) {
      auto& known = node.facts[name];
      if (known != value) known += (known.empty() ? "" : "; ") + value;
    }
  }
  return node;
}

PrivateNames private_names() {
  utsname system{};
  uname(&system);
  const auto environment = environment_with({});
  PrivateNames names{.hosts = {system.nodename, fact(environment, "SLURMD_NODENAME")},
                     .users = {fact(environment, "USER"), fact(environment, "LOGNAME"),
                               fact(environment, "SUDO_USER")},
                     .homes = {fact(environment, "HOME")}};
  if (const auto* account = getpwuid(getuid())) {
    names.users.emplace_back(account->pw_name);
    names.homes.emplace_back(account->pw_dir);
  }
  return names;
}

Facts pci_facts(const SystemRoot& root, const std::string& address) {
  if (address.empty()) return {};
  const auto folder = Path("/sys/bus/pci/devices") / address;
  const auto numa_node = root.read(folder / "numa_node");
  // A virtual device may give 0 or 255, which are no widths.
  const auto lanes = root.read(folder / "max_link_width");
  return known_only({{fact_key::numa_node, numa_node == "-1" ? "" : numa_node},
                     {fact_key::pcie_card_width,
                      parse_integer(lanes) > 0 && parse_integer(lanes) <= 32 ? lanes : ""}});
}

std::string file_system_of(const SystemRoot& root, const std::string& path) {
  std::string type;
  std::size_t longest = 0;
  for (const auto& line : split(root.read("/proc/self/mounts"), '\n')) {
    const auto words = split_list(line, ' ');
    if (words.size() < 3) continue;
    const auto point = words[1] == "/" ? "/" : replace_all(words[1], "\\040", " ") + "/";
    if (!(path + "/").starts_with(point) || point.size() < longest) continue;
    longest = point.size();
    type = words[2];
  }
  return type;
}

}  // namespace gpulife
