// What a recent libcuda has beyond libcuda.cpp, for the programs that `trace` is tested on.

#include <cstdlib>
#include <cstring>
#include <list>
#include <mutex>
#include <set>
#include <string>

#include "machine.hpp"

namespace {

std::mutex pinned_lock;
std::set<void*> pinned;

// A capture is of one stream, and of those that wait for it. Any event here stands for the first.
std::set<void*> capturing;
char per_thread_stream;  // A null stream is taken as this, as in the _ptsz entry points.

int new_handle(const char* call, void** handle) {
  static std::list<char> objects;
  *handle = &objects.emplace_back();
  return simulated::machine().happen(call);
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void** context, int device);
int cuCtxSetCurrent(const void* context);
int cuLaunchKernel();

int cuCtxCreate_v4(void** context, void* /*parameters*/, unsigned /*flags*/, int device) {
  const int error = cuDevicePrimaryCtxRetain(context, device);
  return error != 0 ? error : cuCtxSetCurrent(*context);
}

int cuCtxDestroy_v2(void* /*context*/) { return 0; }
int cuGraphLaunch(void* /*graph*/, void* /*stream*/) { return 0; }
int cuDevicePrimaryCtxReset_v2(int /*device*/) { return 0; }
int cuMemcpyDtoD_v2(void* /*to*/, void* /*from*/, std::size_t /*bytes*/) { return 0; }
int cuCtxSynchronize() { return simulated::machine().happen("cuCtxSynchronize"); }
int cuMemcpyHtoD_v2(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) {
  return simulated::machine().happen("cuMemcpyHtoD");
}

// These take any arguments, and do only what the scenario says.
int cuLaunchKernelEx() { return simulated::machine().happen("cuLaunchKernelEx"); }
int cuMemcpyBatchAsync_v2() { return simulated::machine().happen("cuMemcpyBatchAsync"); }
int cuMemsetD8_v2() { return simulated::machine().happen("cuMemsetD8"); }
int cuMemPrefetchAsync() { return simulated::machine().happen("cuMemPrefetchAsync"); }
int cuMemSetAccess() { return simulated::machine().happen("cuMemSetAccess"); }
int cuMemPoolSetAccess() { return simulated::machine().happen("cuMemPoolSetAccess"); }
int cuKernelGetAttribute() { return simulated::machine().happen("cuKernelGetAttribute"); }
int cuArrayDestroy() { return simulated::machine().happen("cuArrayDestroy"); }
int cuGreenCtxDestroy() { return simulated::machine().happen("cuGreenCtxDestroy"); }

int cuArrayCreate_v2(void** array) { return new_handle("cuArrayCreate", array); }
int cuMemAllocAsync(void** memory) { return new_handle("cuMemAllocAsync", memory); }
int cuLibraryLoadData(void** library) { return new_handle("cuLibraryLoadData", library); }
int cuLibraryGetKernel(void** kernel) { return new_handle("cuLibraryGetKernel", kernel); }
int cuGreenCtxCreate(void** context) { return new_handle("cuGreenCtxCreate", context); }
int cuGreenCtxStreamCreate(void** stream) { return new_handle("cuGreenCtxStreamCreate", stream); }
int nvrtcCreateProgram(void** program) { return new_handle("nvrtcCreateProgram", program); }
int nvrtcCompileProgram() { return simulated::machine().happen("nvrtcCompileProgram"); }
// A program that nvrtcCreateProgram did not make is the text of its own code.
int nvrtcGetPTXSize(const char* program, std::size_t* size) {
  *size = std::strlen(program) + 1;
  return 0;
}
int nvrtcGetPTX(const char* program, char* code) {
  std::memcpy(code, program, std::strlen(program) + 1);
  return 0;
}
// Or it is a cubin of 256 bytes.
int nvrtcGetCUBINSize(const char* program, std::size_t* size) {
  *size = program[0] == '\x7f' ? 256 : 0;
  return 0;
}
int nvrtcGetCUBIN(const char* program, char* code) {
  std::memcpy(code, program, 256);
  return 0;
}
int nvrtcDestroyProgram() { return 0; }

int cuStreamBeginCapture_v2(void* stream, int /*mode*/) {
  capturing.insert(stream == nullptr ? &per_thread_stream : stream);
  return 0;
}

int cuStreamWaitEvent(void* stream, void* /*event*/, unsigned /*flags*/) {
  if (!capturing.empty()) capturing.insert(stream);
  return 0;
}

int cuStreamIsCapturing(void* stream, int* status) {
  const bool is_per_thread = reinterpret_cast<std::uintptr_t>(stream) == 2;
  *status = capturing.contains(is_per_thread ? &per_thread_stream : stream) ? 1 : 0;
  return 0;
}

// An invalidated capture ends too, with an error.
int cuStreamEndCapture(void* /*stream*/, void** /*graph*/) {
  capturing.clear();
  return simulated::machine().happen("cuStreamEndCapture");
}

int cuMemAllocHost_v2(void** memory, std::size_t /*bytes*/) {
  const std::lock_guard guard(pinned_lock);
  pinned.insert(*memory = new char);
  return 0;
}

// A device pointer here is just its device's number.
int cuPointerGetAttribute(unsigned* type, int attribute, void* address) {
  constexpr int device_ordinal = 9;
  if (attribute == device_ordinal) {
    *type = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(address));
    return 0;
  }
  const std::lock_guard guard(pinned_lock);
  *type = 1;
  return pinned.contains(address) ? 0 : 1;
}

int cuModuleGetLoadingMode(int* mode) {
  const char* chosen = std::getenv("CUDA_MODULE_LOADING");
  *mode = chosen != nullptr && std::string(chosen) == "EAGER" ? 1 : 2;
  return 0;
}

// Like the real one, it hands out addresses of which the dynamic loader knows nothing.
int cuGetProcAddress(const char* name, void** function, int /*version*/, std::uint64_t /*flags*/) {
  if (const int error = simulated::machine().happen("cuGetProcAddress"); error != 0) return error;
  const std::string wanted = name;
  *function = nullptr;
  if (wanted == "cuInit") *function = reinterpret_cast<void*>(cuInit);
  if (wanted == "cuCtxCreate") *function = reinterpret_cast<void*>(cuCtxCreate_v4);
  if (wanted == "cuLaunchKernel") *function = reinterpret_cast<void*>(cuLaunchKernel);
  if (wanted == "cuGetProcAddress") *function = reinterpret_cast<void*>(cuGetProcAddress);
  return *function == nullptr ? 500 : 0;
}

int cuGetProcAddress_v2(const char* name, void** function, int version, std::uint64_t flags,
                        int* /*status*/) {
  return cuGetProcAddress(name, function, version, flags);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
#pragma GCC visibility pop
