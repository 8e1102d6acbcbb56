#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/trace_summary.hpp"
#include "findings/rule.hpp"
#include "findings/trace_tuning.hpp"

// What the rules on a trace share. Each series of a trace is one process.
namespace gpulife {

inline double seconds_loading(const Series& process) {
  return traced_seconds(process, Column::compilation).value_or(0) +
         traced_seconds(process, Column::kernel).value_or(0);
}

// Adds a line of evidence on a process. The draft costs what its worst process lost.
inline void add_process(FindingDraft& found, const Series& process, const std::string& text,
                        double seconds_lost = 0) {
  found.evidence.push_back(fmt::format("{} {}.", process.condition.program, text));
  if (seconds_lost > found.seconds_lost.value_or(0)) found.seconds_lost = seconds_lost;
}

// A process with its last run, which has an account and the evidence that goes with it.
struct ObservedRun {
  const Series& process;
  const Sample& run;
};

inline std::vector<ObservedRun> last_observed_runs(const Evidence& evidence) {
  std::vector<ObservedRun> runs;
  for (const auto& process : evidence.record().series) {
    const auto shown = runs_to_show(process);
    if (!shown.empty() && shown.back()->start.evidence) runs.push_back({process, *shown.back()});
  }
  return runs;
}

// In the parts that pass the test, before and after the process was ready.
template <class Test>
double account_seconds(const Sample& run, const Test& counts) {
  double seconds = 0;
  for (const auto* parts : {&run.start.parts, &run.start.after_ready}) {
    for (const auto& part : *parts) seconds += counts(part) ? part.seconds : 0;
  }
  return seconds;
}

// What one traced process did with one of its devices.
struct TracedDevice {
  const Series& process;
  std::size_t position;

  const Device& device() const { return process.devices[position]; }
  double metric(const char* name) const { return device_metric(process, name, position); }
};

inline std::vector<TracedDevice> device_uses(const Evidence& evidence) {
  std::vector<TracedDevice> uses;
  for (const auto& process : evidence.record().series) {
    for (std::size_t i = 0; i < process.devices.size(); ++i) uses.push_back({process, i});
  }
  return uses;
}

inline void add_device(FindingDraft& found, const TracedDevice& use, const std::string& text) {
  add_process(found, use.process,
              fmt::format("{} {} ({})", text, device_title(use.device()), use.device().name));
}

}  // namespace gpulife
