#include <algorithm>

#include "measure/worker/probes/placement.hpp"
#include "measure/worker/probes/probes.hpp"
#include "measure/worker/probes/workbench.hpp"

namespace gpulife::probes {
namespace {

constexpr int timed_copies = 5;

// The first copy each way is not timed: it makes the driver allocate what it had put off.
void time_copies(Workbench& bench, void* on_device, Words host, const std::string& kind) {
  auto& notebook = bench.notebook();
  const auto time_direction = [&](const char* direction, const auto& copy) {
    const Quantity quantity{kind + direction, host.size_bytes()};
    copy();
    for (int i = 0; i < timed_copies; ++i) notebook.time(quantity, copy);
  };
  const Pattern pattern;
  pattern.fill(host);
  time_direction(" to device", [&] { bench.upload(host, on_device); });
  std::ranges::fill(host, 0);
  time_direction(" to host", [&] { bench.download(on_device, host); });
  bench.verify(host, "copies there and back", [&](std::size_t i) { return pattern[i]; });
  for (const auto& [node, share] : nodes_of_pages(host)) {
    notebook.metric(kind + "_pages_on_node." + std::to_string(node), share, "share");
  }
}

// An idle link slows down by design, so it is read right after a copy.
void note_link(Workbench& bench, void* on_device, Words pinned) {
  bench.upload(pinned, on_device);
  const auto reading = bench.gauges().read();
  for (const auto& [name, value] : {std::pair("link_generation", reading.link_generation),
                                    std::pair("link_width", reading.link_width),
                                    std::pair("best_link_generation", reading.best_link_generation),
                                    std::pair("best_link_width", reading.best_link_width)}) {
    if (value > 0) bench.notebook().metric(name, value, "count");
  }
}

void time_pinned_copies(Workbench& bench, void* on_device, std::uint64_t bytes) {
  void* pinned = nullptr;
  const double pinning = seconds_for([&] { pinned = bench.allocate("pinned", bytes); });
  if (pinned == nullptr) {
    bench.notebook().skip({"pinned copies"}, "this device has no pinned memory");
    return;
  }
  bench.notebook().add({observed::pinning, bytes}, pinning);
  const auto words = bench.begin_access(pinned, bytes);
  time_copies(bench, on_device, words, "pinned");
  note_link(bench, on_device, words);
}

}  // namespace

void time_transfers(Host& host) {
  const auto& job = host.job();
  // Before the driver starts, so that its threads and staging buffers are placed too.
  if (!job.probe.cpus.empty() && !bind_to_node(job.probe)) {
    Notebook notebook(host);
    notebook.skip({"copies"}, "this job may not use that node's CPUs");
    notebook.hand_in();
  }
  Workbench bench(host);
  const auto limit = bench.limit();
  auto words = job.buffer_bytes / sizeof(std::uint32_t);
  if (job.buffer_bytes > limit.bytes)
    bench.notebook().skip({"copies", job.buffer_bytes}, limit.reason);
  while (words * sizeof(std::uint32_t) > limit.bytes) words /= 2;
  if (words >= GPULIFE_RESULT_WORDS) {
    void* on_device = bench.allocate("device", words * sizeof(std::uint32_t));
    {
      std::vector<std::uint32_t> pageable(words);
      time_copies(bench, on_device, pageable, "pageable");
    }
    time_pinned_copies(bench, on_device, words * sizeof(std::uint32_t));
  }
  bench.notebook().hand_in();
}

}  // namespace gpulife::probes
