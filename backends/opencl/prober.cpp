#include "opencl/prober.hpp"

#include <array>
#include <memory>
#include <string_view>

namespace gpulife::opencl {
namespace {

constexpr const char* probe_source = R"(
__kernel void gpulife_churn(__global uint* words, uint number) {
  uint value = words[get_global_id(0)];
  for (uint i = 0; i < number; ++i) value = value * (2 * number + 1) + 1;
  words[get_global_id(0)] = value;
}
__kernel void gpulife_count(__global uint* words, uint number) {
  atomic_inc(&words[get_global_id(0) % number]);
}
)";

constexpr cl_map_flags read_and_write = CL_MAP_READ | CL_MAP_WRITE;

struct Allocation {
  cl::Buffer buffer;        // Null for SVM.
  void* address = nullptr;  // Of SVM, or while the buffer is mapped.
  bool stays_mapped = false;
};

Allocation& allocation_of(void* memory) { return *static_cast<Allocation*>(memory); }

}  // namespace

Prober::Prober(const Api& api, cl_context context, cl_device_id device)
    : api_(api), context_(context), device_(device) {
  const kit::Library loader(api.reporter(), {"libOpenCL.so.1"});
  loader.find(svm_allocate_, "clSVMAlloc");
  loader.find(svm_free_, "clSVMFree");
  loader.find(svm_argument_, "clSetKernelArgSVMPointer");
  loader.find(svm_map_, "clEnqueueSVMMap");
  loader.find(svm_unmap_, "clEnqueueSVMUnmap");
}

// Only AMD's extension tells: kibibytes free in all, and in the largest block.
void Prober::free_memory(std::uint64_t* bytes) {
  constexpr cl_device_info global_free_memory_amd = 0x4039;
  std::array<std::size_t, 2> free{};
  api_.reporter().enter_call("clGetDeviceInfo");
  const auto status =
      clGetDeviceInfo(device_, global_free_memory_amd, sizeof free, free.data(), nullptr);
  *bytes = status == CL_SUCCESS ? free[0] * 1024 : 0;
}

void Prober::prepare() {
  queue_() = api_.create(GPULIFE_NAMED(clCreateCommandQueue), context_, device_,
                         cl_command_queue_properties{0});
  timed_queue_() = api_.create(GPULIFE_NAMED(clCreateCommandQueue), context_, device_,
                               cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  const char* source = probe_source;
  program_() =
      api_.create(GPULIFE_NAMED(clCreateProgramWithSource), context_, 1U, &source, nullptr);
  api_.call(GPULIFE_NAMED(clBuildProgram), program_(), 1U, &device_, "", nullptr, nullptr);
  churn_() = api_.create(GPULIFE_NAMED(clCreateKernel), program_(), "gpulife_churn");
  count_() = api_.create(GPULIFE_NAMED(clCreateKernel), program_(), "gpulife_count");
}

bool Prober::has_svm() {
  constexpr cl_device_info svm_capabilities = 0x1053;
  cl_bitfield abilities = 0;
  api_.reporter().enter_call("clGetDeviceInfo");
  clGetDeviceInfo(device_, svm_capabilities, sizeof abilities, &abilities, nullptr);
  return svm_allocate_.function != nullptr && abilities != 0;
}

void* Prober::map(cl_mem buffer, std::size_t bytes) {
  return api_.create(GPULIFE_NAMED(clEnqueueMapBuffer), queue_(), buffer, cl_bool{CL_TRUE},
                     read_and_write, 0U, bytes, 0U, nullptr, nullptr);
}

void Prober::unmap(cl_mem buffer, void* address) {
  api_.call(GPULIFE_NAMED(clEnqueueUnmapMemObject), queue_(), buffer, address, 0U, nullptr,
            nullptr);
  api_.call(GPULIFE_NAMED(clFinish), queue_());
}

void Prober::allocate(const char* kind, std::uint64_t bytes, void** memory) {
  const std::string_view wanted = kind;
  auto made = std::make_unique<Allocation>();
  if (wanted == "device" || wanted == "pinned" || wanted == "mapped") {
    const cl_mem_flags place = wanted == "device" ? 0 : CL_MEM_ALLOC_HOST_PTR;
    made->buffer() = api_.create(GPULIFE_NAMED(clCreateBuffer), context_, place | CL_MEM_READ_WRITE,
                                 bytes, nullptr);
    made->stays_mapped = wanted == "pinned";
    if (made->stays_mapped) made->address = map(made->buffer(), bytes);
  } else if (wanted == "managed" && has_svm()) {
    api_.reporter().enter_call(svm_allocate_.name);
    made->address = svm_allocate_.function(context_, CL_MEM_READ_WRITE, bytes, 0);
    if (made->address == nullptr)
      throw kit::DriverError(svm_allocate_.name, "", 0, "it gave no memory");
  } else {
    made.reset();
  }
  *memory = made.release();
}

void Prober::deallocate(void* memory) {
  const std::unique_ptr<Allocation> allocation(&allocation_of(memory));
  if (allocation->buffer() == nullptr) {
    api_.reporter().enter_call(svm_free_.name);
    svm_free_.function(context_, allocation->address);
    return;
  }
  if (allocation->stays_mapped) unmap(allocation->buffer(), allocation->address);
  api_.release(GPULIFE_NAMED(clReleaseMemObject), allocation->buffer);
}

void Prober::begin_access(void* memory, std::uint64_t bytes, void** address) {
  auto& allocation = allocation_of(memory);
  if (allocation.buffer() == nullptr) {
    api_.call(svm_map_.name, svm_map_.function, queue_(), cl_bool{CL_TRUE}, read_and_write,
              allocation.address, bytes, 0U, nullptr, nullptr);
  } else if (!allocation.stays_mapped) {
    allocation.address = map(allocation.buffer(), bytes);
  }
  *address = allocation.address;
}

void Prober::end_access(void* memory) {
  auto& allocation = allocation_of(memory);
  if (allocation.buffer() == nullptr) {
    api_.call(svm_unmap_.name, svm_unmap_.function, queue_(), allocation.address, 0U, nullptr,
              nullptr);
    api_.call(GPULIFE_NAMED(clFinish), queue_());
  } else if (!allocation.stays_mapped) {
    unmap(allocation.buffer(), allocation.address);
  }
}

// A blocking write may return once the driver has its own copy, so it is followed by a wait.
void Prober::copy(void* memory, void* host, std::uint64_t bytes, std::int32_t to_device) {
  auto* buffer = allocation_of(memory).buffer();
  if (to_device != 0) {
    api_.call(GPULIFE_NAMED(clEnqueueWriteBuffer), queue_(), buffer, cl_bool{CL_TRUE}, 0U, bytes,
              host, 0U, nullptr, nullptr);
    api_.call(GPULIFE_NAMED(clFinish), queue_());
  } else {
    api_.call(GPULIFE_NAMED(clEnqueueReadBuffer), queue_(), buffer, cl_bool{CL_TRUE}, 0U, bytes,
              host, 0U, nullptr, nullptr);
  }
}

cl_ulong Prober::event_time(const cl::Event& event, cl_profiling_info which) const {
  cl_ulong nanoseconds = 0;
  api_.call(GPULIFE_NAMED(clGetEventProfilingInfo), event(), which, sizeof nanoseconds,
            &nanoseconds, nullptr);
  return nanoseconds;
}

void Prober::run_kernel(const char* kernel, void* memory, std::uint32_t items, std::uint32_t number,
                        double* device_seconds) {
  auto& allocation = allocation_of(memory);
  auto* chosen = std::string_view(kernel) == "count" ? count_() : churn_();
  if (allocation.buffer() == nullptr) {
    api_.call(svm_argument_.name, svm_argument_.function, chosen, 0U, allocation.address);
  } else {
    api_.call(GPULIFE_NAMED(clSetKernelArg), chosen, 0U, sizeof(cl_mem), &allocation.buffer());
  }
  api_.call(GPULIFE_NAMED(clSetKernelArg), chosen, 1U, sizeof number, &number);
  const bool timed = device_seconds != nullptr;
  auto* queue = timed ? timed_queue_() : queue_();
  const std::size_t work_items = items;
  cl::Event event;
  api_.call(GPULIFE_NAMED(clEnqueueNDRangeKernel), queue, chosen, 1U, nullptr, &work_items, nullptr,
            0U, nullptr, timed ? &event() : nullptr);
  api_.call(GPULIFE_NAMED(clFinish), queue);
  if (!timed) return;
  const auto start = event_time(event, CL_PROFILING_COMMAND_START);
  const auto end = event_time(event, CL_PROFILING_COMMAND_END);
  *device_seconds = end > start ? static_cast<double>(end - start) / 1e9 : 0;
}

}  // namespace gpulife::opencl
