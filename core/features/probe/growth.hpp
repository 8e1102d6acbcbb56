#pragma once

#include "features/probe/probe_tuning.hpp"
#include "record/series.hpp"
#include "stats/statistics.hpp"

namespace gpulife {

// How a resource changes over the cycles of a lifecycle repeated in one process.
struct Growth {
  enum class Kind { unknown, none, one_off, slight, leak, serious_leak };

  std::string resource;
  std::string unit;
  Values over_first;  // After each cycle, how much more is in use than after the first.
  double per_cycle = 0;
  Kind kind = Kind::unknown;
  bool is_device_memory = false;

  bool leaks() const { return kind == Kind::leak || kind == Kind::serious_leak; }
  // "2.0 MiB", "1.5", "3.00 ms"
  std::string amount_text(double amount) const;
};

// Of the first sample that counts; a resource that was not read is left out.
std::vector<Growth> growths_of(const Series& series);

}  // namespace gpulife
