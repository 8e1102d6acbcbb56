#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a probe's sample holds in place of step times.
namespace gpulife {

namespace workload {
inline constexpr const char* transfer = "transfer";
inline constexpr const char* memory = "memory";
inline constexpr const char* jitter = "jitter";
inline constexpr const char* idle_gaps = "idle-gaps";
inline constexpr const char* leak = "leak";
}  // namespace workload

namespace observed {
inline constexpr const char* pageable_to_device = "pageable to device";
inline constexpr const char* pageable_to_host = "pageable to host";
inline constexpr const char* pinned_to_device = "pinned to device";
inline constexpr const char* pinned_to_host = "pinned to host";
inline constexpr const char* pinning = "pinning";
inline constexpr const char* allocation = "allocation";
inline constexpr const char* first_touch = "first touch";
inline constexpr const char* launch = "launch and sync";
inline constexpr const char* read_back = "read-back";
inline constexpr const char* atomics = "atomics";
inline constexpr const char* release = "release";
inline constexpr const char* on_device = "kernel on device";
inline constexpr const char* launched_at = "launched at";
inline constexpr const char* clock = "clock";
inline constexpr const char* host_memory = "host memory";
inline constexpr const char* free_device_memory = "free device memory";
inline constexpr const char* descriptors = "descriptors";
inline constexpr const char* threads = "threads";
inline constexpr const char* cycle = "cycle";
}  // namespace observed

// One thing that a probe measures.
struct Quantity {
  std::string name;
  std::uint64_t bytes = 0;  // Of the copy or allocation.
  double gap_seconds = 0;   // For which the device was idle before.

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const Quantity&) const = default;
};

// A quantity's values within one sample, in the order in which they were taken.
struct Observation {
  Quantity quantity;
  std::string unit = "s";
  std::vector<double> values;
  std::vector<std::uint64_t> counts;  // In a watch's summary: how often each value occurred.
  std::string skipped;                // Why there are no values.

  bool operator==(const Observation&) const = default;
};

// A device's state at one moment, as a monitor gave it.
struct Reading {
  double at = 0;  // Seconds after the sample's start.
  std::optional<int> clock_mhz;
  std::optional<int> performance_state;  // 0 is the fastest.
  std::vector<std::string> throttles;
  std::vector<std::string> processes;  // Others on the device.

  bool operator==(const Reading&) const = default;
};

// A time in which launches took about equally long, and the device's state did not change.
struct LaunchPeriod {
  double begin = 0;  // Unix time.
  double seconds = 0;
  std::uint64_t launches = 0;
  double host_seconds = 0;  // Of a typical launch.
  double device_seconds = 0;
  double worst_seconds = 0;
  std::optional<Reading> state;

  double end() const { return begin + seconds; }
  bool operator==(const LaunchPeriod&) const = default;
};

}  // namespace gpulife
