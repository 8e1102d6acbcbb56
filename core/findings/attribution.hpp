#pragma once

#include <string>
#include <vector>

#include "compare/summaries/summary.hpp"
#include "support/text.hpp"

namespace gpulife {

// One thing that a step spent time on, such as a system call or a function.
struct TimeSink {
  std::string what;  // For people.
  double seconds = 0;
  Strings files;  // The library or device file that the time went to, and the one that called it.

  // Whether one of those has one of these in its name.
  bool is_in_any(const Strings& names) const;
};

// Where a step's time went, as means over the profiled samples.
struct StepAttribution {
  Step step = Step::spawn;
  double seconds = 0;
  TimeShares shares;
  std::vector<TimeSink> sinks;       // Largest first. With `unexplained`, they make up the step.
  std::vector<TimeSink> background;  // User time on other threads, beside that.
  double unexplained = 0;
};

// "ioctl RM_ALLOC on /dev/nvidiactl", "random() in libc.so.6, called from libcuda.so.1"
std::string sink_text(const ProfileEntry& entry);

// The steps that are slow enough to explain. `timed` gives what profiling would distort: the user,
// system and waiting time, and `exit`.
std::vector<StepAttribution> attribute_slow_steps(const Series& timed, const Series& profiled);

}  // namespace gpulife
