#pragma once

#include <cuda.h>

#include <string>

#include "common/library.hpp"

namespace gpulife::cuda {

// libcuda, through entry points that every driver since CUDA 11.0 has. The symbols are spelled out
// in driver.cpp, since a new cuda.h maps the plain names to versions that old drivers lack.
class Driver {
 public:
  explicit Driver(const kit::Reporter& reporter);

  template <class Pointer, class... Arguments>
  CUresult attempt(const kit::Entry<Pointer>& entry, Arguments... arguments) const {
    reporter_.enter_call(entry.name);
    return entry.function(arguments...);
  }

  template <class Pointer, class... Arguments>
  void call(const kit::Entry<Pointer>& entry, Arguments... arguments) const {
    const CUresult result = attempt(entry, arguments...);
    if (result != CUDA_SUCCESS) throw error(entry.name, result);
  }

  kit::DriverError error(const char* call, CUresult result, const std::string& detail = {}) const;
  int attribute(CUdevice device, CUdevice_attribute which) const;

  kit::Entry<CUresult (*)(unsigned)> init;
  kit::Entry<CUresult (*)(int*)> api_version;
  kit::Entry<CUresult (*)(int*)> device_count;
  kit::Entry<CUresult (*)(CUdevice*, int)> device_get;
  kit::Entry<CUresult (*)(char*, int, CUdevice)> device_name;
  kit::Entry<CUresult (*)(CUuuid*, CUdevice)> device_uuid;
  kit::Entry<CUresult (*)(CUuuid*, CUdevice)> instance_uuid;  // Since 11.4; null before.
  kit::Entry<CUresult (*)(size_t*, CUdevice)> device_memory;
  kit::Entry<CUresult (*)(int*, CUdevice_attribute, CUdevice)> device_attribute;
  kit::Entry<CUresult (*)(CUcontext*, CUdevice)> context_retain;
  kit::Entry<CUresult (*)(CUdevice)> context_release;
  kit::Entry<CUresult (*)(CUcontext)> context_set;
  kit::Entry<CUresult (*)(CUstream*, unsigned)> stream_create;
  kit::Entry<CUresult (*)(CUstream)> stream_synchronize;
  kit::Entry<CUresult (*)(CUstream)> stream_destroy;
  kit::Entry<CUresult (*)(CUmodule*, const void*, unsigned, CUjit_option*, void**)> module_load;
  kit::Entry<CUresult (*)(CUfunction*, CUmodule, const char*)> module_function;
  kit::Entry<CUresult (*)(CUmodule)> module_unload;
  kit::Entry<CUresult (*)(CUdeviceptr*, size_t)> allocate;
  kit::Entry<CUresult (*)(CUdeviceptr)> free;
  kit::Entry<CUresult (*)(void*, CUdeviceptr, size_t, CUstream)> copy_to_host;
  kit::Entry<CUresult (*)(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                          unsigned, CUstream, void**, void**)>
      launch;

 private:
  kit::Reporter reporter_;
  kit::Entry<CUresult (*)(CUresult, const char**)> error_name_;
};

}  // namespace gpulife::cuda
