#include <fmt/core.h>

#include <algorithm>

#include "features/trace/rules/trace_rules.hpp"
#include "findings/trace_tuning.hpp"
#include "findings/traced.hpp"
#include "findings/vendor.hpp"
#include "support/units.hpp"

// Rules on driver calls that cost a traced program much time, or that it repeats.
namespace gpulife {
namespace {

// The first run should have filled the cache, and so made the last one much quicker.
bool compiles_at_every_start(const Series& process) {
  const auto runs = runs_to_show(process);
  const auto building = [](const Sample* run) {
    return seconds_of(*run, Step::build).value_or(0) + seconds_of(*run, Step::kernel).value_or(0);
  };
  return runs.size() > 1 && building(runs.back()) >=
                                std::max(trace_tuning::noticeable_seconds,
                                         trace_tuning::share_built_again * building(runs.front()));
}

Fix lasting_jit_fix(const Series& process) {
  Fix fix{
      "Use a build of the program or framework that has binaries for this device's architecture. "
      "The doctor can say whether the compile cache works.",
      {"gpulife doctor"}};
  if (const auto& limit = maker_of(process).cache_limit_variable; !limit.empty())
    fix.sentence +=
        fmt::format(" If it does, it may be too small for this program: raise {}.", limit);
  return fix;
}

FindingDrafts jit_slow(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::warning,
      .summary = "The program compiles its kernels as it runs.",
      .fix = {"Ship binaries for this device's architecture. If a second run is no "
              "quicker, the compile cache is not working, and the doctor can say why.",
              {"gpulife doctor"}}};
  for (const auto& process : evidence.record().series) {
    const double seconds =
        seconds_loading(process) - traced_metric(process, metric_key::repeated_build_time);
    const double whole = traced_seconds(process, Column::total).value_or(0);
    if (traced_metric(process, "compiles") == 0 ||
        traced_metric(process, metric_key::eager_loading) > 0 ||
        !is_costly(trace_tuning::slow_jit, seconds, whole))
      continue;
    add_process(found, process,
                fmt::format("used a compiler, and spent {} on building and loading",
                            format_duration(seconds)),
                seconds);
    if (!compiles_at_every_start(process)) continue;
    found.confirmed = true;
    found.summary = "The program compiles its kernels again at every start.";
    found.fix = lasting_jit_fix(process);
  }
  return if_evident(found);
}

FindingDrafts repeated_build(const Evidence& evidence) {
  FindingDraft found{.confirmed = true,
                     .summary = "The same program is built again and again for the same device.",
                     .fix = {"Build it once, and keep the program or module."}};
  for (const auto& process : evidence.record().series) {
    const double repeats = traced_metric(process, metric_key::repeated_builds);
    const double seconds = traced_metric(process, metric_key::repeated_build_time);
    if (repeats >= trace_tuning::least_repeated_builds &&
        seconds >= trace_tuning::worth_telling_seconds)
      add_process(found, process, fmt::format("repeated a build {} times", repeats), seconds);
  }
  if (found.seconds_lost >= trace_tuning::costly_repeats_seconds)
    found.severity = severity::warning;
  return if_evident(found);
}

// For what is too short for jit-slow, and yet is much of the job.
FindingDrafts builds_dominate(const Evidence& evidence) {
  if (!jit_slow(evidence).empty() || !repeated_build(evidence).empty()) return {};
  FindingDraft found{
      .confirmed = true,
      .summary = "Building and loading kernels is a large share of this short job.",
      .fix = {"Do more work in each run, build only the kernels that it needs, or save "
              "their binaries and load those."}};
  for (const auto& process : evidence.record().series) {
    const double seconds = seconds_loading(process);
    const double whole = traced_seconds(process, Column::total).value_or(0);
    if (whole <= 0 || traced_metric(process, "compiles") == 0 ||
        traced_metric(process, metric_key::eager_loading) > 0 ||
        !is_costly(trace_tuning::dominant_builds, seconds, whole))
      continue;
    add_process(
        found, process,
        fmt::format("spent {} of its {} on that", format_duration(seconds), format_duration(whole)),
        seconds);
  }
  return if_evident(found);
}

FindingDrafts contexts_repeated(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::warning,
      .confirmed = true,
      .summary =
          "The program makes a context again and again, and pays for Setup and Cleanup each time.",
      .fix = {.sentence = "Make one context at the start, and keep it.",
              .cost = "Its GPU memory stays in use."}};
  for (const auto& use : device_uses(evidence)) {
    if (use.metric(metric_key::contexts) >= trace_tuning::least_repeated_contexts)
      add_device(found, use, fmt::format("made {} contexts on", use.metric(metric_key::contexts)));
  }
  return if_evident(found);
}

FindingDrafts pageable_copies(const Evidence& evidence) {
  const Fix pin{.sentence = "Pin the host buffers.",
                .cost = "Pinning takes time once, and that memory cannot be swapped."};
  FindingDraft found{
      .confirmed = true,
      .summary = "Large copies go to or from pageable memory, which is slower than pinned."};
  for (const auto& process : evidence.record().series) {
    const double bytes = traced_metric(process, metric_key::pageable_bytes);
    const double seconds = traced_metric(process, metric_key::pageable_time);
    const double whole = traced_seconds(process, Column::total).value_or(0);
    if (bytes < trace_tuning::least_pageable_bytes ||
        !is_costly(trace_tuning::slow_copies, seconds, whole))
      continue;
    add_process(
        found, process,
        fmt::format("copied {} of it, in {}", format_bytes(static_cast<std::uint64_t>(bytes)),
                    format_duration(seconds)));
    found.fix = with_vendor_fix(pin, FixTopic::pin_memory, api_of(process.backend));
  }
  return if_evident(found);
}

// Only info, and nothing for a framework: those keep their buffers to the end on purpose. A process
// that gpulife stopped might still have released everything.
FindingDrafts never_released(const Evidence& evidence) {
  if (evidence.record().interrupted) return {};
  FindingDraft found{
      .confirmed = true,
      .summary =
          "Objects were never released. That is a leak only if their number grows with the work.",
      .fix = {"Release each object when it is no longer needed."}};
  for (const auto& process : evidence.record().series) {
    if (traced_metric(process, metric_key::keeps_pools) > 0 ||
        traced_metric(process, metric_key::stopped_when_ready) > 0)
      continue;
    Strings kinds;
    double all = 0;
    for (const std::string kind : {"context", "queue", "program", "kernel", "buffer"}) {
      const double count = traced_metric(process, "unreleased_" + kind + "s");
      all += count;
      if (count >= 1) kinds.push_back(counted(static_cast<std::size_t>(count), kind));
    }
    if (all >= trace_tuning::least_unreleased_objects && counted_samples(process) > 0)
      add_process(found, process, "left " + spoken_list(kinds));
  }
  return if_evident(found);
}

}  // namespace

Rules traced_cost_rules() {
  return {{"jit-slow", scope::trace, jit_slow},
          {"repeated-build", scope::trace, repeated_build},
          {"contexts-repeated", scope::trace, contexts_repeated},
          {"pageable-copies", scope::trace, pageable_copies},
          {"never-released", scope::trace, never_released},
          {"builds-dominate", scope::trace, builds_dominate}};
}

}  // namespace gpulife
