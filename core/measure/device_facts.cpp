#include "measure/device_facts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "linux/file_systems.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/node_facts.hpp"
#include "measure/supervisor/worker_report.hpp"
#include "record/note_kind.hpp"
#include "record/text/failure_text.hpp"

namespace gpulife {
namespace {

const NoteKind device_facts_missing{"device-facts-missing",
                                    "Device facts from {} are missing: {}.",
                                    {Privacy::harmless, Privacy::message}};

// A record describes one device in many places. They are found by its UUID and PCI address.
using DeviceCopies = std::map<std::pair<std::string, std::string>, std::vector<Device*>>;

DeviceCopies identifiable_devices(Record& record) {
  DeviceCopies devices;
  const auto add = [&](std::vector<Device>& some) {
    for (auto& device : some) {
      const bool identifiable = !device.uuid.empty() || !device.pci.empty();
      if (identifiable && !device.is_cpu()) devices[{device.uuid, device.pci}].push_back(&device);
    }
  };
  for (auto& backend : record.backends) {
    for (auto& platform : backend.platforms) add(platform.devices);
  }
  for (auto& series : record.series) add(series.devices);
  return devices;
}

// The library is known by its real name, and an entry may have only a link to it.
std::string path_entry_with(const Path& library) {
  std::error_code error;
  for (const auto& entry : split_list(fact(environment_with({}), "LD_LIBRARY_PATH"), ':')) {
    for (std::filesystem::directory_iterator file(entry, error), end; file != end;
         file.increment(error)) {
      if (std::filesystem::equivalent(file->path(), library, error)) return entry;
    }
  }
  return {};
}

void add_library_facts(Backend& backend, const SystemRoot& root) {
  const auto library = fact(backend.facts, "library");
  if (library.empty()) return;
  if (const auto type = file_system_of(root, library); is_network_file_system(type))
    backend.facts[library_file_system_fact] = type;
  if (!is_broken(backend.survey) || backend.survey.status == status::timeout) return;
  if (const auto entry = path_entry_with(library); !entry.empty())
    backend.facts[library_path_entry_fact] = entry;
}

// The samples have woken the GPU, so the time that it has spent suspended tells more than its
// state.
bool is_suspended_when_idle(const SystemRoot& root, const std::string& address) {
  const auto power = Path("/sys/bus/pci/devices") / address / "power";
  return !address.empty() && root.read(power / "control") == "auto" &&
         (parse_number(root.read(power / "runtime_suspended_time")) > 0 ||
          root.read(power / "runtime_status") == "suspended");
}

}  // namespace

void add_device_facts(Record& record, Executor& executor, double timeout) {
  executor.announce({"Reading device facts"});
  for (auto& series : record.series) {
    const auto cache = fact(series.facts, fact_key::cache_directory);
    const auto type = cache.empty() ? "" : file_system_of(executor.root, cache);
    if (!type.empty()) series.facts[fact_key::cache_file_system] = type;
  }
  for (auto& backend : record.backends) add_library_facts(backend, executor.root);
  const auto devices = identifiable_devices(record);
  Invocation invocation{.job = {.task = task::monitor},
                        .timeout = std::min(timeout, longest_monitor_wait)};
  for (const auto& [names, copies] : devices) {
    invocation.job.uuids.push_back(names.first);
    invocation.job.pci_addresses.push_back(names.second);
    auto facts = pci_facts(executor.root, names.second);
    if (is_suspended_when_idle(executor.root, names.second)) facts[runtime_suspend_fact] = "on";
    for (auto* device : copies) device->facts.insert(facts.begin(), facts.end());
  }
  for (const auto& [name, plugin] : executor.installation.monitors) {
    invocation.job.plugin = plugin;
    const auto result = executor.run(invocation);
    if (is_broken(result.sample)) {
      const auto& problem = record.node.facts[name + "_problem"] = failure_text(result.sample);
      record.notes.push_back(device_facts_missing(name, problem));
      if (const auto& failure = result.sample.failure; failure && failure->code)
        record.node.facts[name + "_error_code"] = std::to_string(*failure->code);
    } else if (!result.sample.ok()) {
      continue;
    }
    auto items = report_items(result.report);
    items.resize(devices.size() + 1);
    auto item = items.begin();
    record.node.facts.merge(item->facts);
    for (const auto& entry : devices) {
      const auto& facts = (++item)->facts;
      for (auto* device : entry.second) device->facts.insert(facts.begin(), facts.end());
    }
  }
  executor.announce({});
}

}  // namespace gpulife
