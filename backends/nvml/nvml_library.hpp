#pragma once

#include <nvml.h>

#include "common/library.hpp"

namespace gpulife::nvml {

// NVML, initialised for as long as this lives. Only queries: nothing here changes a setting.
class Nvml {
 public:
  explicit Nvml(const kit::Reporter& reporter);
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml() { query(shutdown_); }

  template <class Pointer, class... Arguments>
  nvmlReturn_t query(const kit::Entry<Pointer>& entry, Arguments... arguments) const {
    if (entry.function == nullptr) return NVML_ERROR_FUNCTION_NOT_FOUND;
    reporter_.enter_call(entry.name);
    return entry.function(arguments...);
  }

  // Many queries are not supported on some GPU or driver; their facts are then just missing.
  template <class Pointer, class... Arguments>
  bool answers(const kit::Entry<Pointer>& entry, Arguments... arguments) const {
    return query(entry, arguments...) == NVML_SUCCESS;
  }

  // Null if NVML does not know the device.
  nvmlDevice_t find_device(const char* uuid, const char* pci_address) const;

  // The first version of nvmlProcessInfo_t, which the unversioned entry points fill.
  struct Process {
    unsigned pid;
    unsigned long long memory_bytes;
  };
  using ProcessQuery = kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, unsigned*, Process*)>;

  kit::Entry<nvmlReturn_t (*)(char*, unsigned)> driver_version;
  kit::Entry<nvmlReturn_t (*)(unsigned*)> device_count;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, unsigned*)> index;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, unsigned*)> minor_number;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, nvmlEnableState_t*)> persistence;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, nvmlComputeMode_t*)> compute_mode;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, unsigned*, unsigned*)> mig_mode;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, char*, unsigned)> vbios;
  ProcessQuery compute_processes;
  ProcessQuery graphics_processes;
  using NumberQuery = kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, unsigned*)>;
  NumberQuery link_generation;
  NumberQuery link_width;
  NumberQuery best_link_generation;
  NumberQuery best_link_width;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, nvmlClockType_t, unsigned*)> clock;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, nvmlPstates_t*)> performance_state;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, unsigned long long*)> throttle_reasons;
  kit::Entry<nvmlReturn_t (*)(nvmlDevice_t, nvmlMemory_t*)> memory;

 private:
  kit::Reporter reporter_;
  kit::Entry<nvmlReturn_t (*)()> shutdown_;
  kit::Entry<nvmlReturn_t (*)(const char*, nvmlDevice_t*)> by_pci_address_;
  kit::Entry<nvmlReturn_t (*)(const char*, nvmlDevice_t*)> by_uuid_;
};

}  // namespace gpulife::nvml
