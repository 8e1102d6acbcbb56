#pragma once

#include <span>

#include "features/probe/worker/device_monitor.hpp"
#include "features/probe/worker/probe_results.hpp"
#include "measure/worker/session.hpp"

namespace gpulife::probes {

// Memory that the probes' kernels work on, as the host sees it.
using Words = std::span<std::uint32_t>;

// What "churn" makes of a word: word * factor + addend.
struct Churn {
  std::uint32_t factor = 1;
  std::uint32_t addend = 0;

  std::uint32_t operator()(std::uint32_t word) const { return word * factor + addend; }
  // The churn after so many launches with so many rounds, without doing them all.
  static Churn after(std::uint64_t launches, std::uint32_t rounds);
};

// Words that differ by position and by use, so that stale memory cannot pass for them.
class Pattern {
 public:
  std::uint32_t operator[](std::size_t index) const {
    return static_cast<std::uint32_t>(index) * GPULIFE_RESULT_FACTOR + seed_;
  }
  void fill(Words words) const;

 private:
  std::uint32_t seed_ = static_cast<std::uint32_t>(monotonic_ns());
};

// The device's free memory, from the API or else the monitor; 0 if neither tells.
std::uint64_t free_device_bytes(Host& host, const Session& session, DeviceMonitor& monitor);

// One device with a context and the probes' kernels. An operation that fails ends the worker.
class ProbeDevice {
 public:
  explicit ProbeDevice(Host& host);

  ProbeResults& results() { return results_; }
  DeviceMonitor& monitor() { return monitor_; }

  // The largest allocation that a probe may make, and the reason to give for leaving out a larger.
  struct Limit {
    std::uint64_t bytes = 0;
    std::string reason;
  };
  Limit limit();

  // Null if the device has no memory of that kind.
  void* allocate(const char* kind, std::uint64_t bytes);
  void deallocate(void* memory);
  Words begin_access(void* memory, std::uint64_t bytes);
  void end_access(void* memory);
  void upload(Words words, void* memory);
  void download(void* memory, Words words);
  void run(const char* kernel, void* memory, std::size_t items, std::uint32_t number,
           double* device_seconds = nullptr);

  template <class Expected>
  void verify(Words words, const char* after, const Expected& expected) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      if (words[i] != expected(i)) fail_on_word(after, i, words[i], expected(i));
    }
  }

 private:
  [[noreturn]] void fail_on_word(const char* after, std::size_t index, std::uint32_t got,
                                 std::uint32_t expected);

  Host& host_;
  ProbeResults results_;
  DeviceMonitor monitor_;
  Session session_;
};

}  // namespace gpulife::probes
