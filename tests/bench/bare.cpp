// The yardstick: one device's lifecycle with the driver calls that gpulife makes, and nothing else.
//
//     gpulife-bare cuda|opencl PLUG-IN PLATFORM
//
// It writes its clock readings, as raw 64-bit nanoseconds, to standard output: one on entering main
// and one after each step. It opens the plug-in, and never calls it, since `load` includes that.
#include <dlfcn.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <string>
#include <vector>

#include "support/clock.hpp"

#ifdef GPULIFE_HAS_OPENCL
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#endif
#include "cuda/ptx.hpp"

namespace {

constexpr std::size_t buffer_bytes = 4 << 20;

std::array<std::int64_t, 10> readings;
std::size_t taken = 0;
std::array<std::uint32_t, 256> results;

void read_clock() { readings.at(taken++) = gpulife::monotonic_ns(); }

void check(int status) {
  if (status != 0) _exit(3);
}

void* open_library(const char* name) {
  void* library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  check(library == nullptr ? 1 : 0);
  return library;
}

// Every argument of these CUDA calls travels in an integer register or stack slot.
class CudaCall {
 public:
  CudaCall(void* library, const char* name) : address_(dlsym(library, name)) {}

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    check(reinterpret_cast<int (*)(Arguments...)>(address_)(arguments...));
  }

 private:
  void* address_;
};

void cuda_lifecycle(const char* plugin) {
  open_library(plugin);
  void* library = open_library("libcuda.so.1");
  const CudaCall init(library, "cuInit");
  const CudaCall count_devices(library, "cuDeviceGetCount");
  const CudaCall get_device(library, "cuDeviceGet");
  const CudaCall retain(library, "cuDevicePrimaryCtxRetain");
  const CudaCall set_current(library, "cuCtxSetCurrent");
  const CudaCall create_stream(library, "cuStreamCreate");
  const CudaCall load_module(library, "cuModuleLoadDataEx");
  const CudaCall get_function(library, "cuModuleGetFunction");
  const CudaCall allocate(library, "cuMemAlloc_v2");
  const CudaCall launch(library, "cuLaunchKernel");
  const CudaCall copy_back(library, "cuMemcpyDtoHAsync_v2");
  const CudaCall synchronize(library, "cuStreamSynchronize");
  const CudaCall free_memory(library, "cuMemFree_v2");
  const CudaCall unload(library, "cuModuleUnload");
  const CudaCall destroy_stream(library, "cuStreamDestroy_v2");
  const CudaCall release(library, "cuDevicePrimaryCtxRelease_v2");
  int count = 0;
  int device = 0;
  void* context = nullptr;
  void* stream = nullptr;
  void* module = nullptr;
  void* function = nullptr;
  void* words = nullptr;
  std::uint32_t seed = 7;
  std::array<void*, 2> arguments{&words, &seed};
  read_clock();
  init(0U);
  count_devices(&count);
  get_device(&device, 0);
  read_clock();
  retain(&context, device);
  set_current(context);
  read_clock();
  create_stream(&stream, 0U);
  read_clock();
  load_module(&module, gpulife::cuda::built_in_ptx(false), 0U, nullptr, nullptr);
  read_clock();
  get_function(&function, module, gpulife::cuda::built_in_kernel);
  read_clock();
  allocate(&words, buffer_bytes);
  read_clock();
  launch(function, 1U, 1U, 1U, 256U, 1U, 1U, 0U, stream, arguments.data(), nullptr);
  copy_back(results.data(), words, sizeof results, stream);
  synchronize(stream);
  read_clock();
  free_memory(words);
  unload(module);
  destroy_stream(stream);
  release(device);
  read_clock();
}

#ifdef GPULIFE_HAS_OPENCL
#define GPULIFE_FIND(name) reinterpret_cast<decltype(&(name))>(dlsym(library, #name))

void opencl_lifecycle(const char* plugin, const std::string& platform_name) {
  void* library = open_library(plugin);  // It links the ICD loader.
  const auto get_platforms = GPULIFE_FIND(clGetPlatformIDs);
  const auto get_platform_info = GPULIFE_FIND(clGetPlatformInfo);
  const auto get_devices = GPULIFE_FIND(clGetDeviceIDs);
  const auto create_context = GPULIFE_FIND(clCreateContext);
  const auto create_queue = GPULIFE_FIND(clCreateCommandQueue);
  const auto create_program = GPULIFE_FIND(clCreateProgramWithSource);
  const auto build = GPULIFE_FIND(clBuildProgram);
  const auto create_kernel = GPULIFE_FIND(clCreateKernel);
  const auto create_buffer = GPULIFE_FIND(clCreateBuffer);
  const auto set_argument = GPULIFE_FIND(clSetKernelArg);
  const auto launch = GPULIFE_FIND(clEnqueueNDRangeKernel);
  const auto read_back = GPULIFE_FIND(clEnqueueReadBuffer);
  const auto release_buffer = GPULIFE_FIND(clReleaseMemObject);
  const auto release_kernel = GPULIFE_FIND(clReleaseKernel);
  const auto release_program = GPULIFE_FIND(clReleaseProgram);
  const auto release_queue = GPULIFE_FIND(clReleaseCommandQueue);
  const auto release_context = GPULIFE_FIND(clReleaseContext);
  const char* source =
      "__kernel void gpulife_fill(__global uint* words, uint seed) {\n"
      "  uint i = get_global_id(0);\n"
      "  words[i] = i * 2654435761u + seed;\n"
      "}\n";
  const cl_uint seed = 7;
  const std::size_t work_items = results.size();
  read_clock();
  std::array<cl_platform_id, 16> platforms{};
  cl_uint count = 0;
  check(get_platforms(0, nullptr, &count));
  check(get_platforms(count, platforms.data(), nullptr));
  cl_platform_id platform = nullptr;
  for (std::array<char, 256> name{}; name.data() != platform_name;) {
    platform = platforms.at(--count);
    check(get_platform_info(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr));
  }
  cl_device_id device = nullptr;
  check(get_devices(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  check(get_devices(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  read_clock();
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
  auto* context = create_context(properties.data(), 1, &device, nullptr, nullptr, nullptr);
  read_clock();
  auto* queue = create_queue(context, device, 0, nullptr);
  read_clock();
  auto* program = create_program(context, 1, &source, nullptr, nullptr);
  check(build(program, 1, &device, "", nullptr, nullptr));
  read_clock();
  auto* kernel = create_kernel(program, "gpulife_fill", nullptr);
  read_clock();
  auto* words = create_buffer(context, CL_MEM_READ_WRITE, buffer_bytes, nullptr, nullptr);
  read_clock();
  check(set_argument(kernel, 0, sizeof(cl_mem), &words));
  check(set_argument(kernel, 1, sizeof seed, &seed));
  check(launch(queue, kernel, 1, nullptr, &work_items, nullptr, 0, nullptr, nullptr));
  check(read_back(queue, words, CL_TRUE, 0, sizeof results, results.data(), 0, nullptr, nullptr));
  read_clock();
  check(release_buffer(words));
  check(release_kernel(kernel));
  check(release_program(program));
  check(release_queue(queue));
  check(release_context(context));
  read_clock();
}
#endif

}  // namespace

int main(int argc, char** argv) {
  read_clock();
  const std::vector<std::string> words(argv, argv + argc);
  if (words.size() != 4) return 2;
  if (words[1] == "cuda") cuda_lifecycle(words[2].c_str());
#ifdef GPULIFE_HAS_OPENCL
  if (words[1] == "opencl") opencl_lifecycle(words[2].c_str(), words[3]);
#endif
  check(results[1] == 2654435761U + 7 ? 0 : 1);
  return write(STDOUT_FILENO, readings.data(), sizeof readings) > 0 ? 0 : 1;
}
