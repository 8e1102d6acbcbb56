#pragma once

#include "cuda/driver.hpp"

namespace gpulife::cuda {

// The probes' operations, in the current context. Their entry points are looked up only here, so
// that the lifecycle's `load` step does not pay for them.
class Prober {
 public:
  Prober(const Driver& driver, const kit::Reporter& reporter, CUdevice device,
         const CUstream& stream);

  void free_memory(std::uint64_t* bytes);
  void prepare();
  void allocate(const char* kind, std::uint64_t bytes, void** memory);
  void deallocate(void* memory);
  void begin_access(void* memory, std::uint64_t bytes, void** address);
  void end_access(void* memory);
  void copy(void* memory, void* host, std::uint64_t bytes, std::int32_t to_device);
  void run_kernel(const char* kernel, void* memory, std::uint32_t items, std::uint32_t number,
                  double* device_seconds);

 private:
  const Driver& driver_;
  CUdevice device_;
  const CUstream& stream_;
  CUfunction churn_ = nullptr;
  CUfunction count_ = nullptr;
  CUevent start_ = nullptr;
  CUevent stop_ = nullptr;

  kit::Entry<CUresult (*)(size_t*, size_t*)> memory_info_;
  kit::Entry<CUresult (*)(void**, size_t, unsigned)> host_allocate_;
  kit::Entry<CUresult (*)(CUdeviceptr*, void*, unsigned)> device_pointer_;
  kit::Entry<CUresult (*)(void*)> host_free_;
  kit::Entry<CUresult (*)(CUdeviceptr*, size_t, unsigned)> managed_allocate_;
  kit::Entry<CUresult (*)(CUdeviceptr, const void*, size_t, CUstream)> copy_to_device_;
  kit::Entry<CUresult (*)(CUevent*, unsigned)> event_create_;
  kit::Entry<CUresult (*)(CUevent, CUstream)> event_record_;
  kit::Entry<CUresult (*)(float*, CUevent, CUevent)> event_elapsed_;
};

}  // namespace gpulife::cuda
