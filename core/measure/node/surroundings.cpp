#include "measure/node/surroundings.hpp"

#include <algorithm>

#include "measure/node/vendor_hooks.hpp"
#include "record/facts/vendor_names.hpp"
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

}  // namespace

Facts surrounding_facts(const SystemRoot& root, const Facts& environment) {
  const auto or_none = [](const std::string& value) { return value.empty() ? "none" : value; };
  return {{"container", container_kind(root, environment)},
          {"scheduler", scheduler_of(environment)},
          {fact_key::secure_boot, has_secure_boot(root) ? "on" : ""},
          {"preload", or_none(trim(fact(environment, "LD_PRELOAD")))},
          {fact_key::system_preload, or_none(system_preload(root))},
          {fact_key::gpu_pollers, or_none(pollers(root))}};
}

}  // namespace gpulife
