#pragma once

#include "plugin/gpulife_plugin.h"

// The monitor's `open` and `read`.
namespace gpulife::nvml {

void* open_device(const gpulife_host* host, const char* uuid, const char* pci_address);
void read_device(void* device, gpulife_reading* reading);

}  // namespace gpulife::nvml
