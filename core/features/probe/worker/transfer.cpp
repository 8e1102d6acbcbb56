#include <dlfcn.h>
#include <sched.h>

#include <algorithm>
#include <map>
#include <span>

#include "features/probe/probe_tuning.hpp"
#include "features/probe/worker/probe_device.hpp"
#include "measure/protocol.hpp"
#include "measure/worker/probes.hpp"
#include "record/keys.hpp"

namespace gpulife::probes {
namespace {

constexpr std::size_t mask_word_bits = 8 * sizeof(unsigned long);

// libnuma is opened at run time, so that a node without it can still be probed.
template <class Function>
Function* numa_function(const char* name) {
  static void* const library = dlopen("libnuma.so.1", RTLD_NOW | RTLD_LOCAL);
  return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
}

template <class Numbers>
std::vector<unsigned long> mask_of(const Numbers& numbers) {
  std::vector<unsigned long> mask(std::ranges::max(numbers) / mask_word_bits + 2);
  for (const auto number : numbers)
    mask[number / mask_word_bits] |= 1UL << (number % mask_word_bits);
  return mask;
}

// Binds this process as `numactl --cpunodebind=N --membind=N` would, but within the job's CPUs.
// Where memory cannot be bound, pages still start out on the node of the CPU that touches them.
bool bind_to_node(const ProbeOrders& orders) {
  auto cpus = mask_of(orders.cpus);
  if (sched_setaffinity(0, cpus.size() * sizeof cpus[0],
                        reinterpret_cast<cpu_set_t*>(cpus.data())) != 0)
    return false;
  constexpr int bind_policy = 2;
  const auto nodes = mask_of(std::array{orders.numa_node});
  if (auto* set_policy =
          numa_function<long(int, const unsigned long*, unsigned long)>("set_mempolicy")) {
    set_policy(bind_policy, nodes.data(), nodes.size() * mask_word_bits);
  }
  return true;
}

// The share of the memory's pages on each node; empty if the system does not tell.
std::map<int, double> nodes_of_pages(std::span<std::uint32_t> memory) {
  constexpr std::size_t asked = 64;
  std::array<void*, asked> pages{};
  for (std::size_t i = 0; i < asked; ++i) pages.at(i) = &memory[memory.size() * i / asked];
  std::array<int, asked> nodes{};
  // With no nodes to move to, it only tells where each page is.
  auto* locate =
      numa_function<long(int, unsigned long, void**, const int*, int*, int)>("move_pages");
  if (locate == nullptr || locate(0, asked, pages.data(), nullptr, nodes.data(), 0) != 0) return {};
  std::map<int, double> shares;
  for (const int node : nodes) {
    if (node < 0) return {};
    shares[node] += 1.0 / asked;
  }
  return shares;
}

// The first copy each way is not timed: it makes the driver allocate what it had put off.
void time_copies(ProbeDevice& device, void* on_device, Words host, const std::string& kind) {
  auto& results = device.results();
  const auto time_direction = [&](const char* direction, const auto& copy) {
    const Quantity quantity{kind + direction, host.size_bytes()};
    copy();
    for (int i = 0; i < probe_tuning::timed_copies; ++i) results.time(quantity, copy);
  };
  const Pattern pattern;
  pattern.fill(host);
  time_direction(" to device", [&] { device.upload(host, on_device); });
  std::ranges::fill(host, 0);
  time_direction(" to host", [&] { device.download(on_device, host); });
  device.verify(host, "copies there and back", [&](std::size_t i) { return pattern[i]; });
  for (const auto& [node, share] : nodes_of_pages(host)) {
    results.metric(kind + "_pages_on_node." + std::to_string(node), share, "share");
  }
}

// An idle link slows down by design, so it is read right after a copy.
void note_link(ProbeDevice& device, void* on_device, Words pinned) {
  device.upload(pinned, on_device);
  const auto reading = device.monitor().read();
  for (const auto& [name, value] :
       {std::pair(metric_key::link_generation, reading.link_generation),
        std::pair(metric_key::link_width, reading.link_width),
        std::pair(metric_key::best_link_generation, reading.best_link_generation),
        std::pair(metric_key::best_link_width, reading.best_link_width)}) {
    if (value > 0) device.results().metric(name, value, "count");
  }
}

void time_pinned_copies(ProbeDevice& device, void* on_device, std::uint64_t bytes) {
  void* pinned = nullptr;
  const double pinning = seconds_for([&] { pinned = device.allocate("pinned", bytes); });
  if (pinned == nullptr) {
    device.results().skip({"pinned copies"}, "this device has no pinned memory");
    return;
  }
  device.results().add({observed::pinning, bytes}, pinning);
  const auto words = device.begin_access(pinned, bytes);
  time_copies(device, on_device, words, "pinned");
  note_link(device, on_device, words);
}

}  // namespace

void time_transfers(Host& host) {
  const auto& job = host.job();
  // Before the driver starts, so that its threads and staging buffers are placed too.
  if (!job.probe.cpus.empty() && !bind_to_node(job.probe)) {
    ProbeResults results(host);
    results.skip({"copies"}, "this job may not use that node's CPUs");
    results.report_and_exit();
  }
  ProbeDevice device(host);
  const auto limit = device.limit();
  auto words = job.buffer_bytes / sizeof(std::uint32_t);
  if (job.buffer_bytes > limit.bytes)
    device.results().skip({"copies", job.buffer_bytes}, limit.reason);
  while (words * sizeof(std::uint32_t) > limit.bytes) words /= 2;
  if (words >= GPULIFE_RESULT_WORDS) {
    void* on_device = device.allocate("device", words * sizeof(std::uint32_t));
    {
      std::vector<std::uint32_t> pageable(words);
      time_copies(device, on_device, pageable, "pageable");
    }
    time_pinned_copies(device, on_device, words * sizeof(std::uint32_t));
  }
  device.results().report_and_exit();
}

}  // namespace gpulife::probes
