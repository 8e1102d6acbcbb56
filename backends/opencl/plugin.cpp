#include <fcntl.h>

#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "common/user_source.hpp"
#include "opencl/api.hpp"
#include "opencl/icd_registry.hpp"
#include "opencl/inventory.hpp"
#include "opencl/prober.hpp"
#include "opencl/vendors.hpp"

namespace gpulife::opencl {
namespace {

// The lifecycle's steps in OpenCL. The wrappers own the objects; the calls are the C API's, since
// the wrappers' constructors add queries of their own to what is being timed.
class Session {
 public:
  Session(kit::Reporter reporter, const gpulife_request& request);

  // Nothing is left to do: the ICD loader came in with this plug-in, which links it.
  void load() {}
  void discovery(std::uint32_t* device_count);
  void context(const std::uint32_t* devices, std::uint32_t device_count);
  void queue();
  void build();
  void kernel();
  void buffer();
  void launch(const std::uint32_t* seeds, std::uint32_t* results);
  void release();

  void survey();
  void device_uuid(std::uint32_t device, char* uuid, std::size_t size);
  void device_address(std::uint32_t device, char* address, std::size_t size);
  void isolate_driver(const char* library, const char* directory);

  Prober& prober();
  const kit::Reporter& reporter() const { return api_.reporter(); }

 private:
  // A context and what lives in it.
  struct Group {
    std::vector<cl_device_id> devices;
    cl::Context context;
    cl::Program program;
    std::vector<cl::Kernel> kernels;
    cl::Buffer words;
  };

  template <class Work>
  void in_each_context(const Work& work);
  Group& group_of(std::size_t position) { return groups_[per_device_ ? position : 0]; }
  void create_all_kernels(Group& group);

  Api api_;
  const gpulife_request& request_;
  std::string text_;
  std::string options_;
  bool per_device_;
  cl_platform_id platform_ = nullptr;
  std::vector<cl_device_id> visible_;
  std::vector<cl_device_id> chosen_;
  std::vector<Group> groups_;
  std::vector<cl::CommandQueue> queues_;
  std::optional<Prober> prober_;
};

constexpr const char* built_in_source =
    "__kernel void gpulife_fill(__global uint* words, uint seed) {\n"
    "  uint i = get_global_id(0);\n"
    "  words[i] = i * 2654435761u + seed;\n"
    "}\n";

// The same effect from a different text, so that a cache cannot mistake one for the other.
constexpr const char* other_source =
    "__kernel void gpulife_fill(__global uint* words, uint seed) {\n"
    "  uint i = get_global_id(0);\n"
    "  words[i] = seed - i * 1640531535u;\n"
    "}\n";

std::string build_log(const cl::Program& program, const std::vector<cl_device_id>& devices) {
  for (auto* device : devices) {
    auto log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl::Device(device, true));
    if (log.find_first_not_of(" \n") != std::string::npos) return log;
  }
  return {};
}

// The driver gets only the text, so a directive makes its errors name the user's file.
std::string program_text(const gpulife_request& request) {
  if (*request.source_kind == '\0')
    return request.other_program != 0 ? other_source : built_in_source;
  const auto path = kit::source_path(request).string();
  std::ostringstream text;
  if (!path.empty() && path.find('\n') == std::string::npos)
    text << "#line 1 " << std::quoted(path) << '\n';
  text << request.source;
  return text.str();
}

// Drivers differ on quotes, so a directory that would need them is named by a descriptor, which
// stays open until the worker ends.
std::string build_options(const gpulife_request& request) {
  auto directory = kit::source_path(request).parent_path().string();
  if (directory.empty() || std::string_view(request.source).find("include") == std::string::npos)
    return request.build_options;
  if (directory.find_first_of(" \t\n\"'\\") != std::string::npos)
    directory = "/proc/self/fd/" + std::to_string(open(directory.c_str(), O_PATH | O_DIRECTORY));
  return "-I " + directory + " " + request.build_options;
}

Session::Session(kit::Reporter reporter, const gpulife_request& request)
    : api_(reporter),
      request_(request),
      text_(program_text(request)),
      options_(build_options(request)),
      per_device_(std::string_view(request.context_mode) == "per-device") {}

template <class Work>
void Session::in_each_context(const Work& work) {
  if (per_device_) {
    reporter().for_each_device(groups_.size(), [&](std::size_t at) { work(groups_[at]); });
  } else {
    work(groups_.front());
  }
}

void Session::discovery(std::uint32_t* device_count) {
  auto namesakes_to_pass = request_.platform_twin;
  for (auto* platform : api_.platforms()) {
    if (api_.name_of(platform) != request_.platform || namesakes_to_pass-- > 0) continue;
    platform_ = platform;
    visible_ = api_.devices_of(platform);
    *device_count = static_cast<std::uint32_t>(visible_.size());
    return;
  }
  throw kit::DriverError("clGetPlatformIDs", "", 0,
                         std::string("the platform has gone: ") + request_.platform);
}

void Session::context(const std::uint32_t* devices, std::uint32_t device_count) {
  groups_.resize(per_device_ ? device_count : 1);
  for (std::size_t position = 0; position < device_count; ++position) {
    chosen_.push_back(visible_.at(devices[position]));
    group_of(position).devices.push_back(chosen_.back());
  }
  const std::array<cl_context_properties, 3> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform_), 0};
  in_each_context([&](Group& group) {
    group.context() = api_.create(GPULIFE_NAMED(clCreateContext), properties.data(),
                                  static_cast<cl_uint>(group.devices.size()), group.devices.data(),
                                  nullptr, nullptr);
  });
}

void Session::queue() {
  queues_.resize(chosen_.size());
  reporter().for_each_device(chosen_.size(), [&](std::size_t position) {
    queues_[position]() =
        api_.create(GPULIFE_NAMED(clCreateCommandQueue), group_of(position).context(),
                    chosen_[position], cl_command_queue_properties{0});
  });
}

void Session::build() {
  const char* source = text_.c_str();
  in_each_context([&](Group& group) {
    group.program() = api_.create(GPULIFE_NAMED(clCreateProgramWithSource), group.context(), 1U,
                                  &source, nullptr);
    try {
      api_.call(GPULIFE_NAMED(clBuildProgram), group.program(),
                static_cast<cl_uint>(group.devices.size()), group.devices.data(), options_.c_str(),
                nullptr, nullptr);
    } catch (kit::DriverError& error) {
      error.detail = kit::with_include_advice(build_log(group.program, group.devices));
      throw;
    }
  });
}

void Session::create_all_kernels(Group& group) {
  cl_uint count = 0;
  api_.call(GPULIFE_NAMED(clCreateKernelsInProgram), group.program(), 0U, nullptr, &count);
  if (count == 0) return;
  std::vector<cl_kernel> kernels(count);
  api_.call(GPULIFE_NAMED(clCreateKernelsInProgram), group.program(), count, kernels.data(),
            nullptr);
  for (auto* kernel : kernels) group.kernels.emplace_back(kernel);
}

void Session::kernel() {
  in_each_context([&](Group& group) {
    if (*request_.source_kind != '\0') {
      create_all_kernels(group);
    } else {
      group.kernels.emplace_back(
          api_.create(GPULIFE_NAMED(clCreateKernel), group.program(), "gpulife_fill"));
    }
  });
}

void Session::buffer() {
  in_each_context([&](Group& group) {
    group.words() = api_.create(GPULIFE_NAMED(clCreateBuffer), group.context(),
                                cl_mem_flags{CL_MEM_READ_WRITE}, request_.buffer_bytes, nullptr);
  });
}

// One device after another, since in a shared context they write the same buffer.
void Session::launch(const std::uint32_t* seeds, std::uint32_t* results) {
  const std::size_t work_items = GPULIFE_RESULT_WORDS;
  reporter().for_each_device(chosen_.size(), [&](std::size_t position) {
    auto& group = group_of(position);
    auto* kernel = group.kernels.front()();
    auto* queue = queues_[position]();
    api_.call(GPULIFE_NAMED(clSetKernelArg), kernel, 0U, sizeof(cl_mem), &group.words());
    api_.call(GPULIFE_NAMED(clSetKernelArg), kernel, 1U, sizeof(cl_uint), &seeds[position]);
    api_.call(GPULIFE_NAMED(clEnqueueNDRangeKernel), queue, kernel, 1U, nullptr, &work_items,
              nullptr, 0U, nullptr, nullptr);
    api_.call(GPULIFE_NAMED(clEnqueueReadBuffer), queue, group.words(), cl_bool{CL_TRUE}, 0U,
              work_items * sizeof(cl_uint), results + position * work_items, 0U, nullptr, nullptr);
  });
}

void Session::release() {
  in_each_context([&](Group& group) {
    api_.release(GPULIFE_NAMED(clReleaseMemObject), group.words);
    for (auto& kernel : group.kernels) api_.release(GPULIFE_NAMED(clReleaseKernel), kernel);
    api_.release(GPULIFE_NAMED(clReleaseProgram), group.program);
  });
  const auto release_queue = [&](std::size_t position) {
    api_.release(GPULIFE_NAMED(clReleaseCommandQueue), queues_[position]);
  };
  // With a shared context, most of the step is no single device's, so none is booked to any.
  if (per_device_) {
    reporter().for_each_device(queues_.size(), release_queue);
  } else {
    for (std::size_t position = 0; position < queues_.size(); ++position) release_queue(position);
  }
  in_each_context(
      [&](Group& group) { api_.release(GPULIFE_NAMED(clReleaseContext), group.context); });
}

Prober& Session::prober() {
  if (!prober_) prober_.emplace(api_, groups_.at(0).context(), chosen_.at(0));
  return *prober_;
}

void Session::survey() { describe_installation(api_); }

void Session::device_uuid(std::uint32_t device, char* uuid, std::size_t size) {
  reporter().enter_call("clGetDeviceInfo");
  uuid[uuid_of(visible_.at(device)).copy(uuid, size - 1)] = '\0';
}

void Session::device_address(std::uint32_t device, char* address, std::size_t size) {
  reporter().enter_call("clGetDeviceInfo");
  address[address_of(visible_.at(device)).copy(address, size - 1)] = '\0';
}

void Session::isolate_driver(const char* library, const char* directory) {
  isolate_icd(reporter(), library, directory);
}

}  // namespace
}  // namespace gpulife::opencl

const gpulife_backend* gpulife_backend_v1() {
  using gpulife::opencl::Session;
  static const gpulife_backend table = [] {
    auto entries = gpulife::kit::step_table<Session>();
    entries.source_kinds = ".cl";
    entries.option_kinds = "built-in .cl";
    entries.context_modes = "shared per-device";
    // NVIDIA, PoCL, Intel (new and old), AMD and Mesa.
    entries.cache_paths =
        "CUDA_CACHE_PATH POCL_CACHE_DIR NEO_CACHE_DIR cl_cache_dir AMD_COMGR_CACHE_DIR "
        "MESA_SHADER_CACHE_DIR";
    entries.cache_switches =
        "CUDA_CACHE_DISABLE CUDA_CACHE_MAXSIZE POCL_KERNEL_CACHE NEO_CACHE_PERSISTENT "
        "AMD_COMGR_CACHE MESA_SHADER_CACHE_DISABLE";
    entries.device_uuid = gpulife::kit::operation<Session, &Session::device_uuid>;
    entries.device_address = gpulife::kit::operation<Session, &Session::device_address>;
    entries.isolate_driver = gpulife::kit::operation<Session, &Session::isolate_driver>;
    gpulife::kit::add_probe_operations<Session, gpulife::opencl::Prober>(entries);
    return entries;
  }();
  return &table;
}
