#include <algorithm>

#include "features/probe/probe_tuning.hpp"
#include "features/probe/worker/probe_device.hpp"
#include "measure/worker/probes.hpp"

namespace gpulife::probes {
namespace {

// One allocation's life, used as a program would use memory of its kind: device memory through
// copies from ordinary memory, pinned memory as the host's end of such copies, the rest in place.
class Use {
 public:
  Use(ProbeDevice& device, ProbeResults& results, std::string kind, std::uint64_t touched_bytes)
      : device_(device),
        results_(results),
        kind_(std::move(kind)),
        ordinary_(touched_bytes / sizeof(std::uint32_t)) {}

  // False if the device lacks this kind.
  bool time_life(std::uint64_t bytes) {
    void* on_device = kind_ == "pinned" ? device_.allocate("device", touched_bytes()) : nullptr;
    const double allocating =
        seconds_for([&] { memory_ = device_.allocate(kind_.c_str(), bytes); });
    if (memory_ == nullptr) return false;
    results_.add({observed::allocation, bytes}, allocating);
    for_kernels_ = on_device != nullptr ? on_device : memory_;
    time_work(bytes);
    results_.time({observed::release, bytes}, [&] { device_.deallocate(memory_); });
    if (on_device != nullptr) device_.deallocate(on_device);
    return true;
  }

 private:
  std::uint64_t touched_bytes() const { return ordinary_.size() * sizeof(std::uint32_t); }
  void churn() { device_.run("churn", for_kernels_, ordinary_.size(), 1); }

  void time_work(std::uint64_t bytes) {
    const Pattern pattern;
    results_.time({observed::first_touch, bytes}, [&] {
      write(pattern);
      churn();
    });
    for (std::uint32_t trip = 0; trip < probe_tuning::round_trips; ++trip) {
      results_.time({observed::launch, bytes}, [&] { churn(); });
      results_.time({observed::read_back, bytes}, [&] { read_back(); });
    }
    for (std::uint32_t i = 0; i < probe_tuning::atomic_launches; ++i) {
      results_.time({observed::atomics, bytes}, [&] {
        device_.run("count", for_kernels_, probe_tuning::atomic_adds, probe_tuning::atomic_bins);
      });
    }
    read_back();
    const auto churned = Churn::after(1 + probe_tuning::round_trips, 1);
    device_.verify(ordinary_, ("kernels on " + kind_ + " memory").c_str(), [&](std::size_t i) {
      return churned(pattern[i]) + (i < probe_tuning::atomic_bins
                                        ? probe_tuning::atomic_launches *
                                              probe_tuning::atomic_adds / probe_tuning::atomic_bins
                                        : 0);
    });
  }

  void write(const Pattern& pattern) {
    const bool on_device = kind_ == "device";
    const auto words =
        on_device ? Words(ordinary_) : device_.begin_access(memory_, touched_bytes());
    pattern.fill(words);
    if (on_device || kind_ == "pinned") device_.upload(words, for_kernels_);
    if (!on_device) device_.end_access(memory_);
  }

  // For every kind, it ends with the words in ordinary memory, so the host has really read them.
  void read_back() {
    if (kind_ == "device") {
      device_.download(memory_, ordinary_);
      return;
    }
    const auto words = device_.begin_access(memory_, touched_bytes());
    if (kind_ == "pinned") device_.download(for_kernels_, words);
    std::ranges::copy(words, ordinary_.begin());
    device_.end_access(memory_);
  }

  ProbeDevice& device_;
  ProbeResults& results_;
  std::string kind_;
  std::vector<std::uint32_t> ordinary_;
  void* memory_ = nullptr;
  void* for_kernels_ = nullptr;
};

}  // namespace

void time_memory_kind(Host& host) {
  const auto& job = host.job();
  ProbeDevice device(host);
  auto& results = device.results();
  const auto limit = device.limit();
  const auto smallest = job.buffer_bytes / 32;
  const auto touched = std::min(probe_tuning::most_touched_bytes, smallest / 1024 * 1024);
  std::vector<std::uint64_t> sizes;
  for (const auto bytes : {smallest, job.buffer_bytes / 4, job.buffer_bytes}) {
    if (bytes + 2 * touched <= limit.bytes) {
      sizes.push_back(bytes);
    } else {
      results.skip({observed::allocation, bytes}, limit.reason);
    }
  }
  if (sizes.empty()) results.report_and_exit();

  ProbeResults discarded(host);  // A first life, in which the driver sets itself up.
  if (!Use(device, discarded, job.probe.memory, touched).time_life(smallest)) {
    results.skip({observed::allocation}, "this device has no such memory");
    results.report_and_exit();
  }
  Use use(device, results, job.probe.memory, touched);
  for (int life = 0; life < probe_tuning::lives_per_size; ++life) {
    for (const auto bytes : sizes) use.time_life(bytes);
  }
  results.metric("touched", static_cast<double>(touched), "B");
  results.report_and_exit();
}

}  // namespace gpulife::probes
