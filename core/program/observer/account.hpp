#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "plugin/startup_memory.hpp"
#include "program/observer/observations.hpp"

// Joins what the tracer has timed exactly with what the observer has sampled, so that every moment
// of a process has one name.
namespace gpulife {

// A time in which one thread was inside a driver call, or loaded a library.
struct TimedSpan {
  int thread = 0;
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  StartupPart part;
  bool waits_for_device = false;  // Such a call explains less than any other.
};

// A time in which a process did one thing. It points into the spans and the observations.
struct AccountPeriod {
  std::int64_t begin_ns = 0;
  std::int64_t end_ns = 0;
  const StartupPart* part = nullptr;
  const ProcessActivity* sampled = nullptr;  // What the observer saw meanwhile.
};

// The periods from `begin_ns` to `end_ns`, in order and without a gap. The main thread's driver
// call comes first, then its library; only while it waits do other threads' spans count.
std::vector<AccountPeriod> periods_of(const ObservedProcess& process,
                                      const std::vector<TimedSpan>& spans, std::int64_t begin_ns,
                                      std::int64_t end_ns);

// The account of any part of that time, largest first. Its seconds add up to that time exactly.
std::vector<StartupPart> account_of(const std::vector<AccountPeriod>& periods,
                                    std::int64_t begin_ns, std::int64_t end_ns);

std::span<const trace::LibrarySpan> claimed_spans(const trace::StartupMemory& memory);
std::string path_of(const trace::LibrarySpan& span);

}  // namespace gpulife
