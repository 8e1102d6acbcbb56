#include <fmt/core.h>

#include <algorithm>

#include "features/probe/growth.hpp"
#include "features/probe/probe_results.hpp"
#include "features/probe/probe_tuning.hpp"
#include "features/probe/rules/probe_rules.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

FindingDrafts untouched_memory_costs(const Evidence& evidence) {
  FindingDraft found{.confirmed = true,
                     .fix = {.cost = "The program must then copy the data itself."}};
  Strings kinds;
  for (const auto& series : evidence.record().series) {
    for (const char* operation : {observed::launch, observed::read_back}) {
      const auto timings = timings_named(series, operation);
      const auto cost = series.condition.workload == workload::memory
                            ? cost_per_untouched_mb(series, operation)
                            : std::nullopt;
      if (!cost ||
          !clearly_slower(timings.back(), timings.front(), probe_tuning::costly_untouched_memory))
        continue;
      if (series.condition.memory == "managed") found.severity = severity::warning;
      add_once(kinds, series.condition.memory);
      found.evidence.push_back(fmt::format(
          "{}, {} memory: {} takes {} with {} allocated and {} with {}, or {} per untouched MB.",
          probed_title(series), series.condition.memory, operation,
          format_duration(timings.front().median()), format_bytes(timings.front().quantity.bytes),
          format_duration(timings.back().median()), format_bytes(timings.back().quantity.bytes),
          format_duration(*cost)));
    }
  }
  found.summary = fmt::format(
      "With {} memory, each synchronisation pays for the whole allocation, however little of it is "
      "touched.",
      spoken_list(kinds));
  found.fix.sentence = fmt::format(
      "Keep {} allocations small, and large data in a kind of memory without this cost.",
      spoken_list(kinds));
  return if_evident(found);
}

FindingDrafts slow_atomics(const Evidence& evidence) {
  FindingDraft found{
      .confirmed = true,
      .fix = {"Keep counters and histograms in device memory, and copy the result."}};
  Strings slow_kinds;
  double worst = 0;
  for (const auto& kinds : probed_devices(evidence.record().series, workload::memory)) {
    const auto on_device = std::ranges::find(
        kinds, "device", [](const Series* each) { return each->condition.memory; });
    for (const auto* series : on_device == kinds.end() ? DeviceSeries() : kinds) {
      const auto timings = timings_named(*series, observed::atomics);
      if (timings.empty() || series->condition.memory == "pinned" || runs_on_cpu(*series)) continue;
      const Penalty penalty{timings[0], {*on_device, timings[0].quantity}};
      if (!clearly_slower(penalty.slow, penalty.fast, probe_tuning::slow_atomics)) continue;
      add_once(slow_kinds, series->condition.memory);
      worst = std::max(worst, penalty.factor());
      found.evidence.push_back(
          fmt::format("{}: {} on {} memory, {} on device memory.", probed_title(*series),
                      format_duration(penalty.slow.median()), series->condition.memory,
                      format_duration(penalty.fast.median())));
    }
  }
  found.summary =
      fmt::format("Atomics on {} memory take up to {} times as long as on device memory.",
                  spoken_list(slow_kinds), format_factor(worst));
  return if_evident(found);
}

FindingDrafts leak(const Evidence& evidence) {
  FindingDraft found{.confirmed = true,
                     .fix = {"Make one context and keep it, or do each job in a fresh process. Try "
                             "another driver version, and send the vendor a report.",
                             {"gpulife probe leak --redact -o report.json"}}};
  Strings leaked;
  for (const auto& series : evidence.record().series) {
    for (const auto& growth : growths_of(series)) {
      if (!growth.leaks()) continue;
      const bool maybe_theirs = growth.is_device_memory && had_other_process(series);
      if (growth.kind == Growth::Kind::serious_leak && !maybe_theirs)
        found.severity = severity::warning;
      add_once(leaked, growth.resource);
      found.evidence.push_back(fmt::format(
          "{}: {}, {} more in each of {} cycles{}.", probed_title(series), growth.resource,
          growth.amount_text(growth.per_cycle), growth.over_first.size(),
          maybe_theirs ? ", which may be the other process's" : ""));
    }
  }
  found.summary = fmt::format("Each context that a process makes and releases costs it more {}.",
                              spoken_list(leaked));
  return if_evident(found);
}

}  // namespace

Rules memory_use_rules() {
  return {{"untouched-memory-costs", scope::probes, untouched_memory_costs},
          {"slow-atomics", scope::probes, slow_atomics},
          {"leak", scope::probes, leak}};
}

}  // namespace gpulife
