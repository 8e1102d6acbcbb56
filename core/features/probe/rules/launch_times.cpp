#include <fmt/core.h>

#include <algorithm>

#include "features/probe/episodes.hpp"
#include "features/probe/probe_results.hpp"
#include "features/probe/probe_tuning.hpp"
#include "features/probe/rules/probe_rules.hpp"
#include "findings/vendor.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// What an episode coincides with, and what to do about that.
struct Cause {
  std::string text;
  Fix fix;
  bool on_device = true;
};

Fix hold_clock_fix(const Series& series) {
  return with_vendor_fix({"Lock the GPU's clock at a high rate with the vendor's tool.",
                          {},
                          as_root,
                          "More power while idle."},
                         FixTopic::hold_clock, series);
}

Cause cause_from(const Suspect& present, const Series& series, const Jitter& jitter) {
  if (present.kind == Suspect::Kind::process) {
    return {
        "this coincides with another process on the GPU: " + spoken_list(jitter.newcomers, "or"),
        {"Give the job a GPU of its own: stop that process, or have the scheduler keep others off "
         "it."}};
  }
  const auto text = "this coincides with " + present.text();
  if (present.kind == Suspect::Kind::low_clock) return {text, hold_clock_fix(series)};
  if (present.throttle == "thermal")
    return {text, with_vendor_fix({"Check the fans, filters and airflow.", {}, as_root},
                                  FixTopic::check_cooling, series)};
  return {text,
          with_vendor_fix({"Check the power limit, the power supply and its cables.", {}, as_root},
                          FixTopic::check_power, series)};
}

Cause cause_of(const Series& series, const Jitter& jitter, const Episode& worst) {
  const auto found = std::ranges::find_if(jitter.presences, &Presence::coincides);
  if (found != jitter.presences.end()) return cause_from(found->suspect, series, jitter);
  const std::string cleared =
      jitter.has_readings ? "it does not coincide with a low clock, throttling or another process"
                          : "no cause could be checked, since the GPU gave no readings";
  if (!jitter.residents.empty()) {
    return {cleared + ", but the GPU was shared throughout with process " +
                spoken_list(jitter.residents),
            {"Run the probe again without that process."}};
  }
  const bool host_is_slow =
      worst.device_seconds - jitter.usual_device_seconds <
      probe_tuning::device_share_of_loss * (worst.host_seconds - jitter.usual_seconds);
  if (worst.sustained && host_is_slow) {
    return {cleared + ", and the time is lost outside the kernel",
            {"Look for other load on the job's CPUs."},
            false};
  }
  return {
      cleared,
      {"Read the kernel's and the scheduler's logs at those times, and try another driver version.",
       {"dmesg -T"}}};
}

FindingDraft draft_on(const Series& series, const Jitter& jitter) {
  const auto worst = std::ranges::max(jitter.main_episodes, {}, [](const Episode& each) {
    return each.sustained ? each.host_seconds * static_cast<double>(each.launches)
                          : each.worst_seconds;
  });
  const auto cause = cause_of(series, jitter, worst);
  FindingDraft found{
      .severity = worst.sustained && cause.on_device && !runs_on_cpu(series) ? severity::warning
                                                                             : severity::info,
      .summary = fmt::format(
          "At times a launch takes {} instead of {}{}; {}.",
          format_duration(worst.sustained ? worst.host_seconds : worst.worst_seconds),
          format_duration(jitter.usual_seconds),
          jitter.period ? ", every " + format_duration(*jitter.period) : "", cause.text),
      .evidence = {fmt::format(
          "{}: {},{} at {}{}.", probed_title(series),
          counted(jitter.main_episodes.size(), worst.sustained ? "slow episode" : "spike"),
          jitter.main_episodes.size() > 1 ? " the worst" : "", time_of_day(worst.begin),
          worst.sustained
              ? fmt::format(" for {}, with the kernel at {} by the device's timer",
                            format_duration(worst.seconds), format_duration(worst.device_seconds))
              : "")},
      .fix = cause.fix};
  for (const auto& presence : jitter.presences) {
    found.evidence.push_back(fmt::format("{} was seen for {} of the slow time, and {} of the rest.",
                                         capitalised(presence.suspect.text()),
                                         format_percent(presence.when_slow),
                                         format_percent(presence.otherwise)));
  }
  return found;
}

// Every machine has a stray spike now and then.
bool is_worth_telling(const Jitter& jitter) {
  return jitter.period || std::ranges::any_of(jitter.episodes, [&](const Episode& episode) {
           return episode.sustained || (probe_tuning::lone_spike.is_exceeded(
                                            jitter.usual_seconds, episode.worst_seconds) &&
                                        episode.worst_seconds >= probe_tuning::lone_spike_seconds);
         });
}

FindingDrafts slow_episodes(const Evidence& evidence) {
  FindingDrafts all;
  for (const auto& series : evidence.record().series) {
    const auto jitter =
        series.condition.workload == workload::jitter ? jitter_of(series) : Jitter();
    if (is_worth_telling(jitter)) all.push_back(draft_on(series, jitter));
  }
  if (all.empty()) return {};
  // The worst device gives the summary and the fix, and the others add their evidence.
  std::stable_partition(all.begin(), all.end(), [](const FindingDraft& each) {
    return each.severity == std::string_view(severity::warning);
  });
  for (std::size_t i = 1; i < all.size(); ++i)
    std::ranges::copy(all[i].evidence, std::back_inserter(all[0].evidence));
  return {all[0]};
}

FindingDrafts idle_slowdown(const Evidence& evidence) {
  FindingDraft found{
      .confirmed = true,
      .summary =
          "After an idle gap a launch takes longer, though the kernel does not: "
          "something has to wake up.",
      .fix = {.sentence = "Where latency matters, launch a small kernel now and then "
                          "to keep the device and its thread awake.",
              .cost = "More power while idle."}};
  for (const auto& series : evidence.record().series) {
    const auto launches = timings_named(series, observed::launch);
    if (series.condition.workload != workload::idle_gaps || launches.empty()) continue;
    const auto slowest = std::ranges::max(launches, {}, &Timing::median);
    const bool repeated = pooled_count(series, slowest.quantity) >= probe_tuning::least_repeats;
    if (!repeated || !clearly_slower(slowest, launches[0], probe_tuning::slower_after_idling))
      continue;
    const double gap = slowest.quantity.gap_seconds;
    const Timing kernel{&series, {observed::on_device, 0, gap}};
    const auto clock = pooled_quantile(series, {observed::clock, 0, gap}, 0.5);
    found.evidence.push_back(
        fmt::format("{}: {} after {} of idling, {} back to back; the kernel took {}{}.",
                    probed_title(series), format_duration(slowest.median()), format_duration(gap),
                    format_duration(launches[0].median()), format_duration(kernel.median()),
                    clock ? fmt::format(", and the clock stood at {:.0f} MHz", *clock) : ""));
    if (runs_on_cpu(series) || !clearly_slower(kernel, {&series, {observed::on_device}},
                                               probe_tuning::slower_after_idling))
      continue;
    found.severity = severity::warning;
    found.summary =
        "After an idle gap the kernel runs slower: the GPU's clocks fall when it is idle.";
    found.fix = hold_clock_fix(series);
  }
  return if_evident(found);
}

}  // namespace

Rules launch_time_rules() {
  return {{"slow-episodes", scope::probes, slow_episodes},
          {"idle-slowdown", scope::probes, idle_slowdown}};
}

}  // namespace gpulife
