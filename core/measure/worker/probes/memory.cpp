#include <algorithm>

#include "measure/worker/probes/probes.hpp"
#include "measure/worker/probes/workbench.hpp"

namespace gpulife::probes {
namespace {

constexpr std::uint64_t most_touched_bytes = 1U << 20U;
constexpr int lives_per_size = 3;
constexpr std::uint32_t round_trips = 5;
constexpr std::uint32_t atomic_adds = 65536;
constexpr std::uint32_t atomic_bins = 256;
constexpr std::uint32_t atomic_launches = 3;

// One allocation's life, used as a program would use memory of its kind: device memory through
// copies from ordinary memory, pinned memory as the host's end of such copies, the rest in place.
class Use {
 public:
  Use(Workbench& bench, Notebook& notebook, std::string kind, std::uint64_t touched_bytes)
      : bench_(bench),
        notebook_(notebook),
        kind_(std::move(kind)),
        ordinary_(touched_bytes / sizeof(std::uint32_t)) {}

  // False if the device lacks this kind.
  bool time_life(std::uint64_t bytes) {
    void* twin = kind_ == "pinned" ? bench_.allocate("device", touched_bytes()) : nullptr;
    const double allocating = seconds_for([&] { memory_ = bench_.allocate(kind_.c_str(), bytes); });
    if (memory_ == nullptr) return false;
    notebook_.add({observed::allocation, bytes}, allocating);
    for_kernels_ = twin != nullptr ? twin : memory_;
    time_work(bytes);
    notebook_.time({observed::release, bytes}, [&] { bench_.deallocate(memory_); });
    if (twin != nullptr) bench_.deallocate(twin);
    return true;
  }

 private:
  std::uint64_t touched_bytes() const { return ordinary_.size() * sizeof(std::uint32_t); }
  void churn() { bench_.run("churn", for_kernels_, ordinary_.size(), 1); }

  void time_work(std::uint64_t bytes) {
    const Pattern pattern;
    notebook_.time({observed::first_touch, bytes}, [&] {
      write(pattern);
      churn();
    });
    for (std::uint32_t trip = 0; trip < round_trips; ++trip) {
      notebook_.time({observed::launch, bytes}, [&] { churn(); });
      notebook_.time({observed::read_back, bytes}, [&] { read_back(); });
    }
    for (std::uint32_t i = 0; i < atomic_launches; ++i) {
      notebook_.time({observed::atomics, bytes},
                     [&] { bench_.run("count", for_kernels_, atomic_adds, atomic_bins); });
    }
    read_back();
    const auto churned = Churn::after(1 + round_trips, 1);
    bench_.verify(ordinary_, ("kernels on " + kind_ + " memory").c_str(), [&](std::size_t i) {
      return churned(pattern[i]) +
             (i < atomic_bins ? atomic_launches * atomic_adds / atomic_bins : 0);
    });
  }

  void write(const Pattern& pattern) {
    const bool on_device = kind_ == "device";
    const auto words = on_device ? Words(ordinary_) : bench_.begin_access(memory_, touched_bytes());
    pattern.fill(words);
    if (on_device || kind_ == "pinned") bench_.upload(words, for_kernels_);
    if (!on_device) bench_.end_access(memory_);
  }

  // For every kind, it ends with the words in ordinary memory, so the host has really read them.
  void read_back() {
    if (kind_ == "device") {
      bench_.download(memory_, ordinary_);
      return;
    }
    const auto words = bench_.begin_access(memory_, touched_bytes());
    if (kind_ == "pinned") bench_.download(for_kernels_, words);
    std::ranges::copy(words, ordinary_.begin());
    bench_.end_access(memory_);
  }

  Workbench& bench_;
  Notebook& notebook_;
  std::string kind_;
  std::vector<std::uint32_t> ordinary_;
  void* memory_ = nullptr;
  void* for_kernels_ = nullptr;
};

}  // namespace

void time_memory_kind(Host& host) {
  const auto& job = host.job();
  Workbench bench(host);
  auto& notebook = bench.notebook();
  const auto limit = bench.limit();
  const auto smallest = job.buffer_bytes / 32;
  const auto touched = std::min(most_touched_bytes, smallest / 1024 * 1024);
  std::vector<std::uint64_t> sizes;
  for (const auto bytes : {smallest, job.buffer_bytes / 4, job.buffer_bytes}) {
    if (bytes + 2 * touched <= limit.bytes) {
      sizes.push_back(bytes);
    } else {
      notebook.skip({observed::allocation, bytes}, limit.reason);
    }
  }
  if (sizes.empty()) notebook.hand_in();

  Notebook discarded(host);  // A first life, in which the driver sets itself up.
  if (!Use(bench, discarded, job.probe.memory, touched).time_life(smallest)) {
    notebook.skip({observed::allocation}, "this device has no such memory");
    notebook.hand_in();
  }
  Use use(bench, notebook, job.probe.memory, touched);
  for (int life = 0; life < lives_per_size; ++life) {
    for (const auto bytes : sizes) use.time_life(bytes);
  }
  notebook.metric("touched", static_cast<double>(touched), "B");
  notebook.hand_in();
}

}  // namespace gpulife::probes
