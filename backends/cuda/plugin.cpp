#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/inventory.hpp"
#include "cuda/nvrtc_compiler.hpp"
#include "cuda/prober.hpp"
#include "cuda/ptx.hpp"

namespace gpulife::cuda {
namespace {

// The lifecycle's steps in the driver API. Handles are released by the `release` step alone: that
// is what is being timed, and after a failure the worker ends without touching the driver again.
class Session {
 public:
  Session(kit::Reporter reporter, const gpulife_request& request);

  void load();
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

  Prober& prober();
  const kit::Reporter& reporter() const { return reporter_; }

 private:
  struct Gpu {
    CUdevice device = 0;
    CUcontext context = nullptr;
    CUstream stream = nullptr;
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    CUdeviceptr words = 0;
  };

  // With each GPU's context current in turn.
  template <class Work>
  void on_each_gpu(const Work& work);
  void compile_source();

  kit::Reporter reporter_;
  const gpulife_request& request_;
  std::optional<Driver> driver_;
  std::vector<CUdevice> visible_;
  std::vector<Gpu> gpus_;
  CUcontext current_ = nullptr;
  std::string ptx_;
  std::vector<std::string> kernel_names_;
  std::optional<Prober> prober_;
};

Session::Session(kit::Reporter reporter, const gpulife_request& request)
    : reporter_(reporter), request_(request) {}

template <class Work>
void Session::on_each_gpu(const Work& work) {
  reporter_.for_each_device(gpus_.size(), [&](std::size_t position) {
    auto& gpu = gpus_[position];
    if (current_ != gpu.context) driver_->call(driver_->context_set, gpu.context);
    current_ = gpu.context;
    work(gpu);
  });
}

void Session::load() { driver_.emplace(reporter_); }

void Session::discovery(std::uint32_t* device_count) {
  driver_->call(driver_->init, 0U);
  int count = 0;
  driver_->call(driver_->device_count, &count);
  for (int index = 0; index < count; ++index) {
    driver_->call(driver_->device_get, &visible_.emplace_back(), index);
  }
  *device_count = static_cast<std::uint32_t>(count);
}

void Session::context(const std::uint32_t* devices, std::uint32_t device_count) {
  gpus_.resize(device_count);
  reporter_.for_each_device(device_count, [&](std::size_t position) {
    auto& gpu = gpus_[position];
    gpu.device = visible_.at(devices[position]);
    driver_->call(driver_->context_retain, &gpu.context, gpu.device);
    driver_->call(driver_->context_set, gpu.context);
    current_ = gpu.context;
  });
}

void Session::queue() {
  on_each_gpu([&](Gpu& gpu) { driver_->call(driver_->stream_create, &gpu.stream, 0U); });
}

void Session::compile_source() {
  int oldest = std::numeric_limits<int>::max();
  for (const auto& gpu : gpus_) oldest = std::min(oldest, capability_of(*driver_, gpu.device));
  ptx_ = compile_to_ptx(reporter_, request_, oldest);
}

void Session::build() {
  const std::string_view kind = request_.source_kind;
  const char* ptx = kind.empty() ? built_in_ptx(request_.other_program != 0) : request_.source;
  if (kind == ".cu") {
    compile_source();
    ptx = ptx_.c_str();
  }
  on_each_gpu([&](Gpu& gpu) {
    std::array<char, 2048> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the API passes the size as a pointer.
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const auto result = driver_->attempt(driver_->module_load, &gpu.module, ptx,
                                         kind.empty() ? 0U : 2U, options.data(), values.data());
    if (result != CUDA_SUCCESS) throw driver_->error(driver_->module_load.name, result, log.data());
  });
  // Here, where it is lost in the compiler's time, and not in the far shorter `kernel` step.
  kernel_names_ = kind.empty() ? std::vector<std::string>{built_in_kernel} : ptx_entry_names(ptx);
}

void Session::kernel() {
  on_each_gpu([&](Gpu& gpu) {
    for (const auto& name : kernel_names_) {
      driver_->call(driver_->module_function, &gpu.function, gpu.module, name.c_str());
    }
  });
}

void Session::buffer() {
  on_each_gpu(
      [&](Gpu& gpu) { driver_->call(driver_->allocate, &gpu.words, request_.buffer_bytes); });
}

void Session::launch(const std::uint32_t* seeds, std::uint32_t* results) {
  on_each_gpu([&](Gpu& gpu) {
    std::uint32_t seed = *seeds++;
    std::array<void*, 2> arguments{&gpu.words, &seed};
    driver_->call(driver_->launch, gpu.function, 1U, 1U, 1U, GPULIFE_RESULT_WORDS, 1U, 1U, 0U,
                  gpu.stream, arguments.data(), nullptr);
    driver_->call(driver_->copy_to_host, results, gpu.words, GPULIFE_RESULT_WORDS * sizeof seed,
                  gpu.stream);
    driver_->call(driver_->stream_synchronize, gpu.stream);
    results += GPULIFE_RESULT_WORDS;
  });
}

void Session::release() {
  on_each_gpu([&](Gpu& gpu) {
    driver_->call(driver_->free, gpu.words);
    driver_->call(driver_->module_unload, gpu.module);
    driver_->call(driver_->stream_destroy, gpu.stream);
    driver_->call(driver_->context_release, gpu.device);
  });
}

Prober& Session::prober() {
  if (!prober_) prober_.emplace(*driver_, reporter_, gpus_.at(0).device, gpus_.at(0).stream);
  return *prober_;
}

void Session::survey() { describe_driver(*driver_, reporter_); }

void Session::device_uuid(std::uint32_t device, char* uuid, std::size_t size) {
  uuid[uuid_of(*driver_, visible_.at(device)).copy(uuid, size - 1)] = '\0';
}

}  // namespace
}  // namespace gpulife::cuda

const gpulife_backend* gpulife_backend_v1() {
  using gpulife::cuda::Session;
  static const gpulife_backend table = [] {
    auto entries = gpulife::kit::step_table<Session>();
    entries.source_kinds = ".ptx .cu";
    entries.option_kinds = ".cu";
    entries.context_modes = "per-device";
    entries.cache_paths = "CUDA_CACHE_PATH";
    entries.cache_switches = "CUDA_CACHE_DISABLE CUDA_CACHE_MAXSIZE";
    entries.single_platform = 1;
    entries.device_uuid = gpulife::kit::operation<Session, &Session::device_uuid>;
    gpulife::kit::add_probe_operations<Session, gpulife::cuda::Prober>(entries);
    return entries;
  }();
  return &table;
}
