#include <fmt/core.h>

#include <algorithm>

#include "features/trace/rules/trace_rules.hpp"
#include "findings/trace_tuning.hpp"
#include "findings/traced.hpp"
#include "support/units.hpp"

// Rules on the account of a traced start.
namespace gpulife {
namespace {

FindingDrafts visibility_set_late(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::warning,
      .confirmed = true,
      .summary =
          "A variable that chooses the GPUs was set after the driver had started, so it has no "
          "effect on that process.",
      .fix = {"Set it before the program starts, or before the line that starts the driver."}};
  for (const auto& [process, run] : last_observed_runs(evidence)) {
    const auto& start = run.start.evidence->driver_start;
    if (!start || start->late_variables.empty()) continue;
    const auto& place = start->program_line.empty() ? start->library : start->program_line;
    add_process(found, process,
                fmt::format("set {} after {} had started the driver",
                            spoken_list(start->late_variables), place));
  }
  return if_evident(found);
}

FindingDrafts pinned_slows_exit(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::warning,
      .summary =
          "The exit is slow, and much memory was still pinned. The kernel has to unpin every page.",
      .fix = {.sentence = "Pin less, or put the pool in huge pages, which come back sooner. "
                          "Freeing it before the exit only moves the wait.",
              .cost = "Copies from pageable memory are slower."}};
  for (const auto& process : evidence.record().series) {
    const double bytes = traced_metric(process, metric_key::pinned_bytes);
    const double seconds = traced_seconds(process, Column::exit).value_or(0);
    if (bytes < trace_tuning::least_pinned_bytes || seconds < trace_tuning::noticeable_seconds)
      continue;
    add_process(found, process,
                fmt::format("left {} pinned, and took {} to exit",
                            format_bytes(static_cast<std::uint64_t>(std::min(bytes, 1e18))),
                            format_duration(seconds)),
                seconds);
  }
  return if_evident(found);
}

}  // namespace

Rules traced_start_rules() {
  return {{"visibility-set-late", scope::trace, visibility_set_late},
          {"pinned-slows-exit", scope::trace, pinned_slows_exit}};
}

}  // namespace gpulife
