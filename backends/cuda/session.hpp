#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/driver.hpp"
#include "cuda/prober.hpp"

namespace gpulife::cuda {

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

}  // namespace gpulife::cuda
