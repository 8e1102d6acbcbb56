#include "measure/device_facts.hpp"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

void add_device_facts(Record& record, Executor& executor, double timeout) {
  executor.announce({"Reading device facts"});
  for (auto& series : record.series) {
    const auto cache = fact(series.facts, fact_key::cache_directory);
    const auto type = cache.empty() ? "" : file_system_of(executor.root, cache);
    if (!type.empty()) series.facts[fact_key::cache_file_system] = type;
  }
  const auto devices = identifiable_devices(record);
  Invocation invocation{.job = {.task = task::monitor},
                        .timeout = std::min(timeout, longest_monitor_wait)};
  for (const auto& [names, copies] : devices) {
    invocation.job.uuids.push_back(names.first);
    invocation.job.pci_addresses.push_back(names.second);
    for (auto* device : copies) device->facts.merge(pci_facts(executor.root, device->pci));
  }
  for (const auto& [name, plugin] : executor.installation.monitors) {
    invocation.job.plugin = plugin;
    const auto result = executor.run(invocation);
    if (is_broken(result.sample)) {
      const auto& problem = record.node.facts[name + "_problem"] = failure_text(result.sample);
      record.notes.push_back(device_facts_missing(name, problem));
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
