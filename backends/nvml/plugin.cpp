#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "nvml/nvml_library.hpp"
#include "plugin/gpulife_plugin.h"

namespace gpulife::nvml {
namespace {

void append_item(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ",") + item;
}

const char* compute_mode_name(nvmlComputeMode_t mode) {
  if (mode == NVML_COMPUTEMODE_DEFAULT) return "default";
  return mode == NVML_COMPUTEMODE_PROHIBITED ? "prohibited" : "exclusive";
}

std::optional<std::vector<Nvml::Process>> processes_on(const Nvml& nvml,
                                                       const Nvml::ProcessQuery& query,
                                                       nvmlDevice_t device) {
  std::vector<Nvml::Process> processes(1024);
  auto count = static_cast<unsigned>(processes.size());
  if (!nvml.answers(query, device, &count, processes.data())) return std::nullopt;
  processes.resize(count);
  return processes;
}

void describe_processes(const Nvml& nvml, const kit::Reporter& reporter, nvmlDevice_t device) {
  if (const auto processes = processes_on(nvml, nvml.compute_processes, device)) {
    std::string ids;
    std::string servers;
    for (const auto& process : *processes) {
      append_item(ids, std::to_string(process.pid));
      if (nvml.text(nvml.process_name, process.pid).ends_with("nvidia-cuda-mps-server"))
        append_item(servers, std::to_string(process.pid));
    }
    reporter.fact("other_processes", std::to_string(processes->size()));
    reporter.fact("other_process_ids", ids);
    reporter.fact("mps_server_ids", servers);
  }
  if (const auto clients = processes_on(nvml, nvml.mps_clients, device);
      clients && !clients->empty())
    reporter.fact("mps_clients", std::to_string(clients->size()));
  if (const auto processes = processes_on(nvml, nvml.graphics_processes, device))
    reporter.fact("graphics_processes", std::to_string(processes->size()));
}

void describe_virtualization(const Nvml& nvml, const kit::Reporter& reporter, nvmlDevice_t gpu) {
  constexpr std::array names{"none", "passthrough", "vgpu", "host-vgpu", "host-vsga"};
  if (nvmlGpuVirtualizationMode_t mode{}; nvml.answers(nvml.virtualization, gpu, &mode)) {
    const auto number = static_cast<std::size_t>(mode);
    if (number < names.size()) reporter.fact("virtualization", names.at(number));
  }
  nvmlGridLicensableFeatures_t answer{};
  if (!nvml.answers(nvml.licenses, gpu, &answer) || answer.isGridLicenseSupported == 0) return;
  const std::span all(answer.gridLicensableFeatures);
  const auto features =
      all.first(std::min<std::size_t>(answer.licensableFeaturesCount, all.size()));
  if (std::ranges::any_of(features, [](const auto& each) { return each.featureState != 0; })) {
    reporter.fact("license", "licensed");
  } else if (std::ranges::any_of(features,
                                 [](const auto& each) { return each.featureEnabled != 0; })) {
    reporter.fact("license", "unlicensed");
  }
}

void describe_mig_mode(const Nvml& nvml, const kit::Reporter& reporter, nvmlDevice_t gpu) {
  unsigned mode = 0;
  unsigned pending = 0;
  if (!nvml.answers(nvml.mig_mode, gpu, &mode, &pending)) return;
  reporter.fact("mig", mode != 0 ? "on" : "off");
  if (pending != mode) reporter.fact("mig_pending", pending != 0 ? "on" : "off");
  if (mode != 0) reporter.fact("mig_instances", std::to_string(nvml.instances_of(gpu).size()));
}

// Reports the settings, the PCIe link and the other processes of one device.
void describe_device(const Nvml& nvml, const kit::Reporter& reporter, Nvml::Handles device) {
  const auto report_number = [&](const char* name, const Nvml::NumberQuery& query,
                                 const char* prefix = "") {
    if (unsigned number = 0; nvml.answers(query, device.gpu, &number))
      reporter.fact(name, prefix + std::to_string(number));
  };
  report_number("nvml_index", nvml.index);
  report_number("device_file", nvml.minor_number, "/dev/nvidia");
  report_number("pcie_card_generation", nvml.card_link_generation);
  report_number("pcie_best_generation", nvml.best_link_generation);
  report_number("pcie_best_width", nvml.best_link_width);
  if (nvmlEnableState_t state{}; nvml.answers(nvml.persistence, device.gpu, &state)) {
    reporter.fact("persistence", state == NVML_FEATURE_ENABLED ? "on" : "off");
  }
  if (nvmlComputeMode_t mode{}; nvml.answers(nvml.compute_mode, device.gpu, &mode)) {
    reporter.fact("compute_mode", compute_mode_name(mode));
  }
  reporter.fact("vbios", nvml.text(nvml.vbios, device.gpu));
  describe_mig_mode(nvml, reporter, device.gpu);
  describe_virtualization(nvml, reporter, device.gpu);
  describe_processes(nvml, reporter, device.self);
}

// Reports which of the node's GPUs are in MIG mode, and which of those have no instance.
void describe_mig_gpus(const Nvml& nvml, const kit::Reporter& reporter) {
  std::string partitioned;
  std::string unusable;
  for (auto* gpu : nvml.gpus()) {
    if (!nvml.in_mig_mode(gpu)) continue;
    append_item(partitioned, nvml.address_of(gpu));
    if (nvml.instances_of(gpu).empty()) append_item(unusable, nvml.address_of(gpu));
  }
  reporter.fact("mig_gpus", partitioned);
  reporter.fact("mig_gpus_without_instances", unusable);
}

// What the monitor keeps between its `open` and each `read`.
struct OpenDevice {
  explicit OpenDevice(const kit::Reporter& reporter) : nvml(reporter) {}

  Nvml nvml;
  Nvml::Handles handles;
};

// The bits are spelled out, since nvml.h has renamed them. Being idle, or set to certain clocks,
// is no throttling.
std::uint32_t throttles_among(unsigned long long reasons) {
  constexpr unsigned long long power_cap = 0x4;
  constexpr unsigned long long thermal = 0x20 | 0x40;
  constexpr unsigned long long slowdown_or_brake = 0x8 | 0x80;
  const bool hot = (reasons & thermal) != 0;  // The hardware's thermal slowdown sets 0x8 too.
  return ((reasons & power_cap) != 0 ? GPULIFE_THROTTLE_POWER : 0) |
         (hot ? GPULIFE_THROTTLE_THERMAL : 0) |
         (!hot && (reasons & slowdown_or_brake) != 0 ? GPULIFE_THROTTLE_HARDWARE : 0);
}

void add_processes(const OpenDevice& device, const Nvml::ProcessQuery& query,
                   gpulife_reading& reading) {
  std::array<Nvml::Process, 1024> processes{};
  auto count = static_cast<unsigned>(processes.size());
  if (!device.nvml.answers(query, device.handles.self, &count, processes.data())) return;
  for (unsigned i = 0; i < count && reading.process_count < GPULIFE_READING_PROCESSES; ++i) {
    reading.process_ids[reading.process_count++] = processes.at(i).pid;
  }
}

void* open_device(const gpulife_host* host, const char* uuid, const char* pci_address) {
  const kit::Reporter reporter(host);
  std::unique_ptr<OpenDevice> device;
  reporter.guarded([&] {
    device = std::make_unique<OpenDevice>(reporter);
    device->handles = device->nvml.find_device(uuid, pci_address);
  });
  return device && device->handles.gpu != nullptr ? device.release() : nullptr;
}

void read_device(void* device, gpulife_reading* reading) {
  const auto& open = *static_cast<OpenDevice*>(device);
  const auto& nvml = open.nvml;
  const auto read_number = [&](std::int32_t& member, const auto& query, auto... arguments) {
    unsigned number = 0;
    if (nvml.answers(query, open.handles.gpu, arguments..., &number))
      member = static_cast<std::int32_t>(number);
  };
  read_number(reading->link_generation, nvml.link_generation);
  read_number(reading->link_width, nvml.link_width);
  read_number(reading->best_link_generation, nvml.best_link_generation);
  read_number(reading->best_link_width, nvml.best_link_width);
  read_number(reading->clock_mhz, nvml.clock, NVML_CLOCK_SM);
  if (auto state = NVML_PSTATE_UNKNOWN;
      nvml.answers(nvml.performance_state, open.handles.gpu, &state) &&
      state != NVML_PSTATE_UNKNOWN) {
    reading->performance_state = static_cast<std::int32_t>(state);
  }
  if (unsigned long long reasons = 0;
      nvml.answers(nvml.throttle_reasons, open.handles.gpu, &reasons)) {
    reading->throttles = throttles_among(reasons);
  }
  if (nvmlMemory_t memory{}; nvml.answers(nvml.memory, open.handles.self, &memory)) {
    reading->free_bytes = static_cast<std::int64_t>(memory.free);
  }
  add_processes(open, nvml.compute_processes, *reading);
  add_processes(open, nvml.graphics_processes, *reading);
}

int describe(const gpulife_host* host, const char* const* uuids, const char* const* pci_addresses,
             std::uint32_t device_count) {
  const kit::Reporter reporter(host);
  return reporter.guarded([&] {
    const Nvml nvml(reporter);
    reporter.fact("nvml_driver", nvml.text(nvml.driver_version));
    if (unsigned count = 0; nvml.answers(nvml.device_count, &count)) {
      reporter.fact("nvml_gpus", std::to_string(count));
    }
    // A job that was given some of the GPUs leaves the others alone.
    if (std::getenv("CUDA_VISIBLE_DEVICES") == nullptr) describe_mig_gpus(nvml, reporter);
    for (std::uint32_t i = 0; i < device_count; ++i) {
      reporter.item("device");
      const auto device = nvml.find_device(uuids[i], pci_addresses[i]);
      if (device.gpu != nullptr) describe_device(nvml, reporter, device);
    }
  });
}

}  // namespace
}  // namespace gpulife::nvml

const gpulife_monitor* gpulife_monitor_v1() {
  static const gpulife_monitor table{sizeof(gpulife_monitor), gpulife::nvml::describe,
                                     gpulife::nvml::open_device, gpulife::nvml::read_device};
  return &table;
}
