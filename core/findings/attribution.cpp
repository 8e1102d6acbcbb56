#include "findings/attribution.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "findings/node_tuning.hpp"
#include "findings/vendor.hpp"
#include "support/sorting.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::string wait_text(const ProfileEntry& entry) {
  static const Facts meanings{{"sleep", "sleeping"},
                              {"futex", "waiting on a lock or for another thread"},
                              {"file lock", "waiting on a file lock"},
                              {"poll", "waiting for an event"},
                              {"child", "waiting for a child process"}};
  const auto meaning =
      meanings.contains(entry.name) ? meanings.at(entry.name) : "waiting in " + entry.name;
  return entry.where.empty() ? meaning : meaning + " on " + entry.where;
}

// What an entry too small for a line of its own is counted under.
std::string family_text(const ProfileEntry& entry) {
  if (entry.kind == "call") return "other system calls";
  return entry.kind == "wait" ? "other waits" : "other code in " + entry.where;
}

std::vector<TimeSink> sinks_in(const Series& profiled, Step step, double step_seconds,
                               bool background) {
  struct Sum {
    std::string family;
    double seconds = 0;
    double calls = 0;
    Strings files;
  };
  std::map<std::string, Sum> sums;
  const auto samples = static_cast<double>(counted_samples(profiled));
  for (const auto& sample : profiled.samples) {
    for (const auto& entry : sample.profile) {
      if (!sample.counts() || entry.step != name_of(step) ||
          (entry.kind == "other-thread") != background)
        continue;
      auto& sum = sums[sink_text(entry)];
      sum = {family_text(entry),
             sum.seconds + entry.seconds / samples,
             sum.calls + static_cast<double>(entry.calls) / samples,
             {entry.where, entry.caller}};
    }
  }
  const double least = node_tuning::listed_share_of_step * step_seconds;
  std::map<std::string, TimeSink> lines;
  for (const auto& [text, sum] : sums) {
    const auto calls =
        sum.calls == 0
            ? ""
            : ", " + counted(static_cast<std::size_t>(std::ceil(sum.calls - 1e-9)), "call");
    const bool is_listed = sum.seconds >= least;
    const auto what = is_listed ? text + calls : sum.family;
    // The members of a family have different callers.
    lines[what] = {what, lines[what].seconds + sum.seconds,
                   is_listed ? sum.files : Strings{sum.files[0]}};
  }
  std::vector<TimeSink> sinks;
  double scattered = 0;
  for (const auto& [text, sink] : lines) {
    if (sink.seconds >= least) sinks.push_back(sink);
    scattered += sink.seconds >= least ? 0 : sink.seconds;
  }
  sort_descending_by(sinks, &TimeSink::seconds);
  if (background && sinks.size() > 2) sinks.resize(2);
  if (scattered >= node_tuning::scattered_share_of_step * step_seconds && !background)
    sinks.push_back({"many smaller things", scattered});
  return sinks;
}

}  // namespace

bool TimeSink::is_in_any(const Strings& names) const {
  return std::ranges::find_first_of(files, names,
                                    [](const std::string& file, const std::string& name) {
                                      return contains(file, name);
                                    }) != files.end();
}

std::string sink_text(const ProfileEntry& entry) {
  if (entry.kind == "wait") return wait_text(entry);
  if (entry.kind == "call") {
    const auto request =
        entry.name == "ioctl" ? " " + request_name(entry.where, entry.request) : "";
    return entry.name + request + (entry.where.empty() ? "" : " on " + entry.where);
  }
  // A plug-in is only the way in from gpulife.
  const bool telling_caller = !entry.caller.empty() && !entry.caller.starts_with("backend-");
  return (entry.name.empty() ? "code" : entry.name + "()") + " in " + entry.where +
         (telling_caller ? ", called from " + entry.caller : "");
}

std::vector<StepAttribution> attribute_slow_steps(const Series& timed, const Series& profiled) {
  std::vector<StepAttribution> steps;
  for (const Step step : all_steps) {
    const auto times = values_of(timed, step);
    if (step == Step::spawn || times.empty() || median(times) < node_tuning::profiled_step_seconds)
      continue;
    StepAttribution result{step, mean(times), time_shares(timed, step).value_or(TimeShares())};
    const auto profiled_times = values_of(profiled, step);
    if (step != Step::exit && !profiled_times.empty()) {
      const double profiled_seconds = mean(profiled_times);
      result.sinks = sinks_in(profiled, step, profiled_seconds, false);
      result.background = sinks_in(profiled, step, profiled_seconds, true);
      // As shares of the undisturbed step. Sampled sinks can add up to a little more than all of
      // it.
      double explained = 0;
      for (const auto& sink : result.sinks) explained += sink.seconds;
      const double scale = result.seconds / std::max({profiled_seconds, explained, 1e-9});
      for (auto* sinks : {&result.sinks, &result.background}) {
        for (auto& sink : *sinks) sink.seconds *= scale;
      }
    }
    result.unexplained = result.seconds;
    for (const auto& sink : result.sinks)
      result.unexplained = std::max(0.0, result.unexplained - sink.seconds);
    steps.push_back(std::move(result));
  }
  return steps;
}

}  // namespace gpulife
