#include <array>
#include <string>
#include <vector>

#include "nvml/nvml_library.hpp"
#include "nvml/readings.hpp"

namespace gpulife::nvml {
namespace {

const char* compute_mode_name(nvmlComputeMode_t mode) {
  if (mode == NVML_COMPUTEMODE_DEFAULT) return "default";
  return mode == NVML_COMPUTEMODE_PROHIBITED ? "prohibited" : "exclusive";
}

void describe_processes(const Nvml& nvml, const kit::Reporter& reporter, nvmlDevice_t device) {
  std::vector<Nvml::Process> processes(1024);
  auto count = static_cast<unsigned>(processes.size());
  if (nvml.answers(nvml.compute_processes, device, &count, processes.data())) {
    std::string ids;
    for (unsigned i = 0; i < count; ++i)
      ids += (i > 0 ? "," : "") + std::to_string(processes[i].pid);
    reporter.fact("other_processes", std::to_string(count));
    reporter.fact("other_process_ids", ids);
  }
  count = static_cast<unsigned>(processes.size());
  if (nvml.answers(nvml.graphics_processes, device, &count, processes.data())) {
    reporter.fact("graphics_processes", std::to_string(count));
  }
}

void describe_device(const Nvml& nvml, const kit::Reporter& reporter, nvmlDevice_t device) {
  unsigned number = 0;
  if (nvml.answers(nvml.index, device, &number))
    reporter.fact("nvml_index", std::to_string(number));
  if (nvml.answers(nvml.minor_number, device, &number)) {
    reporter.fact("device_file", "/dev/nvidia" + std::to_string(number));
  }
  if (nvmlEnableState_t state{}; nvml.answers(nvml.persistence, device, &state)) {
    reporter.fact("persistence", state == NVML_FEATURE_ENABLED ? "on" : "off");
  }
  if (nvmlComputeMode_t mode{}; nvml.answers(nvml.compute_mode, device, &mode)) {
    reporter.fact("compute_mode", compute_mode_name(mode));
  }
  if (unsigned pending = 0; nvml.answers(nvml.mig_mode, device, &number, &pending)) {
    reporter.fact("mig", number != 0 ? "on" : "off");
  }
  if (std::array<char, 96> text{}; nvml.answers(nvml.vbios, device, text.data(), 95U)) {
    reporter.fact("vbios", text.data());
  }
  describe_processes(nvml, reporter, device);
}

int describe(const gpulife_host* host, const char* const* uuids, const char* const* pci_addresses,
             std::uint32_t device_count) {
  const kit::Reporter reporter(host);
  return reporter.guarded([&] {
    const Nvml nvml(reporter);
    if (std::array<char, 96> text{}; nvml.answers(nvml.driver_version, text.data(), 95U)) {
      reporter.fact("nvml_driver", text.data());
    }
    if (unsigned count = 0; nvml.answers(nvml.device_count, &count)) {
      reporter.fact("nvml_gpus", std::to_string(count));
    }
    for (std::uint32_t i = 0; i < device_count; ++i) {
      reporter.item("device");
      auto* device = nvml.find_device(uuids[i], pci_addresses[i]);
      if (device != nullptr) describe_device(nvml, reporter, device);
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
