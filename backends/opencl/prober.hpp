#pragma once

#include "common/library.hpp"
#include "opencl/api.hpp"

namespace gpulife::opencl {

// The probes' operations. Pinned and mapped memory are both CL_MEM_ALLOC_HOST_PTR buffers, the
// first kept mapped for copies; managed memory is coarse-grained SVM.
class Prober {
 public:
  Prober(const Api& api, cl_context context, cl_device_id device);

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
  bool has_svm();
  void* map(cl_mem buffer, std::size_t bytes);
  void unmap(cl_mem buffer, void* address);
  cl_ulong event_time(const cl::Event& event, cl_profiling_info which) const;

  const Api& api_;
  cl_context context_;
  cl_device_id device_;
  cl::CommandQueue queue_;
  cl::CommandQueue timed_queue_;  // Apart, since profiling can slow other commands.
  cl::Program program_;
  cl::Kernel churn_;
  cl::Kernel count_;

  // OpenCL 2.0, which an old loader lacks.
  kit::Entry<void* (*)(cl_context, cl_bitfield, size_t, cl_uint)> svm_allocate_;
  kit::Entry<void (*)(cl_context, void*)> svm_free_;
  kit::Entry<cl_int (*)(cl_kernel, cl_uint, const void*)> svm_argument_;
  kit::Entry<cl_int (*)(cl_command_queue, cl_bool, cl_map_flags, void*, size_t, cl_uint,
                        const cl_event*, cl_event*)>
      svm_map_;
  kit::Entry<cl_int (*)(cl_command_queue, void*, cl_uint, const cl_event*, cl_event*)> svm_unmap_;
};

}  // namespace gpulife::opencl
