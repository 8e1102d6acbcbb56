#pragma once

#include <cstdint>
#include <ctime>
#include <string>

namespace gpulife {

// One clock for every process of the node, so a worker's readings compare with the supervisor's.
inline std::int64_t monotonic_ns() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

inline double to_seconds(std::int64_t nanoseconds) {
  return static_cast<double>(nanoseconds) / 1e9;
}

inline double monotonic_seconds() { return to_seconds(monotonic_ns()); }

double unix_seconds();

// As 2026-01-31T12:00:00Z.
std::string utc_timestamp(double unix_time);

}  // namespace gpulife
