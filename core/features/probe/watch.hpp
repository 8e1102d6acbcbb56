#pragma once

#include "features/probe/probe_tuning.hpp"
#include "features/probe/probing.hpp"

namespace gpulife {

// A watch saves its record here as it goes. The command line gives it a file.
class WatchLog {
 public:
  virtual ~WatchLog() = default;

  // Both return false if that could not be saved, which ends the watch.
  virtual bool begin(const Record& record) = 0;
  virtual bool append(const WatchInterval& interval) = 0;
};

// This says how many seconds a watch lasts, and how many each of its workers does.
struct WatchTimes {
  double duration = 0;
  double interval = duration < probe_tuning::long_watch_seconds ? probe_tuning::usual_interval
                                                                : probe_tuning::long_watch_interval;

  // Then the record that is returned keeps every launch.
  bool is_short() const { return duration <= probe_tuning::short_watch_seconds; }
};

// The jitter probe on one device, with a fresh worker for each interval. The record that is
// returned sums up all intervals within a fixed size.
Record keep_watch(Executor& executor, const ProbeRequest& request, const WatchTimes& times,
                  WatchLog& log);

}  // namespace gpulife
