#include "cuda/prober.hpp"

#include <array>
#include <memory>
#include <string_view>

namespace gpulife::cuda {
namespace {

constexpr unsigned block_size = 256;

// As old as the built-in program's PTX, for the same reason.
constexpr const char* probe_ptx = R"(.version 6.0
.target sm_35
.address_size 64
.visible .entry gpulife_churn(.param .u64 words, .param .u32 number) {
  .reg .b32 %block, %thread, %index, %left, %factor, %value;
  .reg .b64 %base, %offset;
  .reg .pred %more;
  ld.param.u64 %base, [words];
  ld.param.u32 %left, [number];
  cvta.to.global.u64 %base, %base;
  mov.u32 %block, %ctaid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %index, %block, 256, %thread;
  mul.wide.u32 %offset, %index, 4;
  add.u64 %base, %base, %offset;
  mad.lo.u32 %factor, %left, 2, 1;
  ld.global.u32 %value, [%base];
AGAIN:
  mad.lo.u32 %value, %value, %factor, 1;
  sub.u32 %left, %left, 1;
  setp.ne.u32 %more, %left, 0;
  @%more bra AGAIN;
  st.global.u32 [%base], %value;
  ret;
}
.visible .entry gpulife_count(.param .u64 words, .param .u32 number) {
  .reg .b32 %block, %thread, %index, %bins;
  .reg .b64 %base, %offset;
  ld.param.u64 %base, [words];
  ld.param.u32 %bins, [number];
  cvta.to.global.u64 %base, %base;
  mov.u32 %block, %ctaid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %index, %block, 256, %thread;
  rem.u32 %index, %index, %bins;
  mul.wide.u32 %offset, %index, 4;
  add.u64 %base, %base, %offset;
  red.global.add.u32 [%base], 1;
  ret;
}
)";

struct Allocation {
  CUdeviceptr on_device = 0;
  void* on_host = nullptr;  // Null for device and managed memory.
};

Allocation& allocation_of(void* memory) { return *static_cast<Allocation*>(memory); }

}  // namespace

Prober::Prober(const Driver& driver, const kit::Reporter& reporter, CUdevice device,
               const CUstream& stream)
    : driver_(driver), device_(device), stream_(stream) {
  const kit::Library library(reporter, {"libcuda.so.1"});
  library.require(memory_info_, "cuMemGetInfo", "cuMemGetInfo_v2");
  library.require(host_allocate_, "cuMemHostAlloc");
  library.require(device_pointer_, "cuMemHostGetDevicePointer", "cuMemHostGetDevicePointer_v2");
  library.require(host_free_, "cuMemFreeHost");
  library.require(managed_allocate_, "cuMemAllocManaged");
  library.require(copy_to_device_, "cuMemcpyHtoDAsync", "cuMemcpyHtoDAsync_v2");
  library.require(event_create_, "cuEventCreate");
  library.require(event_record_, "cuEventRecord");
  library.require(event_elapsed_, "cuEventElapsedTime");
}

void Prober::free_memory(std::uint64_t* bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  driver_.call(memory_info_, &free, &total);
  *bytes = free;
}

void Prober::prepare() {
  CUmodule module = nullptr;
  driver_.call(driver_.module_load, &module, probe_ptx, 0U, nullptr, nullptr);
  driver_.call(driver_.module_function, &churn_, module, "gpulife_churn");
  driver_.call(driver_.module_function, &count_, module, "gpulife_count");
  driver_.call(event_create_, &start_, 0U);
  driver_.call(event_create_, &stop_, 0U);
}

void Prober::allocate(const char* kind, std::uint64_t bytes, void** memory) {
  const std::string_view wanted = kind;
  auto made = std::make_unique<Allocation>();
  if (wanted == "device") {
    driver_.call(driver_.allocate, &made->on_device, bytes);
  } else if (wanted == "pinned") {
    driver_.call(host_allocate_, &made->on_host, bytes, 0U);
  } else if (wanted == "mapped" &&
             driver_.attribute(device_, CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY) != 0) {
    driver_.call(host_allocate_, &made->on_host, bytes, unsigned{CU_MEMHOSTALLOC_DEVICEMAP});
    driver_.call(device_pointer_, &made->on_device, made->on_host, 0U);
  } else if (wanted == "managed" &&
             driver_.attribute(device_, CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY) != 0) {
    driver_.call(managed_allocate_, &made->on_device, bytes, unsigned{CU_MEM_ATTACH_GLOBAL});
  } else {
    made.reset();
  }
  *memory = made.release();
}

void Prober::deallocate(void* memory) {
  const std::unique_ptr<Allocation> allocation(&allocation_of(memory));
  if (allocation->on_host != nullptr) {
    driver_.call(host_free_, allocation->on_host);
  } else {
    driver_.call(driver_.free, allocation->on_device);
  }
}

// Every operation here has waited for the device, so the host may always go ahead.
void Prober::begin_access(void* memory, std::uint64_t /*bytes*/, void** address) {
  const auto& [on_device, on_host] = allocation_of(memory);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): managed memory has one address for both.
  *address = on_host != nullptr ? on_host : reinterpret_cast<void*>(on_device);
}

void Prober::end_access(void* /*memory*/) {}

void Prober::copy(void* memory, void* host, std::uint64_t bytes, std::int32_t to_device) {
  const auto on_device = allocation_of(memory).on_device;
  if (to_device != 0) {
    driver_.call(copy_to_device_, on_device, host, bytes, stream_);
  } else {
    driver_.call(driver_.copy_to_host, host, on_device, bytes, stream_);
  }
  driver_.call(driver_.stream_synchronize, stream_);
}

void Prober::run_kernel(const char* kernel, void* memory, std::uint32_t items, std::uint32_t number,
                        double* device_seconds) {
  std::array<void*, 2> arguments{&allocation_of(memory).on_device, &number};
  const bool timed = device_seconds != nullptr;
  if (timed) driver_.call(event_record_, start_, stream_);
  driver_.call(driver_.launch, std::string_view(kernel) == "count" ? count_ : churn_,
               items / block_size, 1U, 1U, block_size, 1U, 1U, 0U, stream_, arguments.data(),
               nullptr);
  if (timed) driver_.call(event_record_, stop_, stream_);
  driver_.call(driver_.stream_synchronize, stream_);
  if (!timed) return;
  float milliseconds = 0;
  driver_.call(event_elapsed_, &milliseconds, start_, stop_);
  *device_seconds = static_cast<double>(milliseconds) / 1e3;
}

}  // namespace gpulife::cuda
