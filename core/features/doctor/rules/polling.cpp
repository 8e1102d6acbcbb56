#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "features/doctor/rules/doctor_rules.hpp"
#include "features/doctor/rules/waiting_tuning.hpp"
#include "findings/layers.hpp"
#include "support/units.hpp"

// A process that keeps asking the driver holds its locks, and a start then waits without using a
// CPU. That such a process runs is not enough, since on most nodes it costs nothing.
namespace gpulife {
namespace {

// The waits of `exit` scatter widely on any node, and those of a build are for files and compilers.
constexpr std::array steps_in_driver{Step::discovery, Step::context, Step::queue, Step::buffer,
                                     Step::release};

std::optional<double> seconds_waited(const Sample& sample) {
  std::optional<double> waited;
  const auto& worker = sample.worker;
  for (const Step step : steps_in_driver) {
    if (!sample.seconds.contains(step) || !worker.user_seconds.contains(step) ||
        !worker.system_seconds.contains(step))
      continue;
    const double on_cpu = worker.user_seconds.at(step) + worker.system_seconds.at(step);
    waited = waited.value_or(0) + std::max(0.0, sample.seconds.at(step) - on_cpu);
  }
  return waited;
}

// Of all the starts in which nothing was changed.
Values waits_of(const Evidence& evidence, const Series& overview) {
  Values waits;
  for (const auto& series : evidence.record().series) {
    const bool is_plain = series.trial == trial_kind::baseline && same_platform(series, overview) &&
                          series.condition == overview.condition;
    if (&series != &overview && !is_plain) continue;
    for (const auto& sample : series.samples) {
      if (const auto waited = sample.counts() ? seconds_waited(sample) : std::nullopt)
        waits.push_back(*waited);
    }
  }
  return waits;
}

// Only another process can hold a lock on a file. The compile cache's locks have their own rules.
void add_lock_waits(const Evidence& evidence, const Series& overview, FindingDraft& found) {
  const auto cache = fact(overview.facts, fact_key::cache_directory);
  Values seconds;
  Strings files;
  for (const auto* profiled : evidence.measured(trial_kind::attribution)) {
    if (!same_platform(*profiled, overview) ||
        profiled->condition.cache != overview.condition.cache)
      continue;
    for (const auto& sample : profiled->samples) {
      if (!sample.counts()) continue;
      seconds.push_back(0);
      for (const auto& entry : sample.profile) {
        const auto step = find_named(all_steps, entry.step).value_or(Step::spawn);
        if (entry.name != "file lock" || std::ranges::count(steps_in_driver, step) == 0 ||
            (!cache.empty() && entry.where.starts_with(cache)))
          continue;
        seconds.back() += entry.seconds;
        if (!entry.where.empty()) add_once(files, entry.where);
      }
    }
  }
  const double whole = median_sum(overview, {Column::total});
  if (seconds.empty() ||
      !is_costly(waiting_tuning::costly_wait, mean(seconds), std::max(whole, mean(seconds))))
    return;
  found.severity = severity::warning;
  found.seconds_lost = std::max(found.seconds_lost.value_or(0), mean(seconds));
  found.evidence.push_back(fmt::format(
      "{} waits {} for a lock that another process holds{}.", backend_title(overview.backend),
      format_duration(mean(seconds)), said_if_known(", on {}", spoken_list(files))));
}

bool trial_explains(const Evidence& evidence, const Series& overview, double waited) {
  return evidence.growth_with_gpus() ||
         std::ranges::any_of(evidence.what_ifs(), [&](const WhatIf& trial) {
           return same_platform(*trial.baseline, overview) && trial.gain() >= waited / 2;
         });
}

// A poller comes and goes, so it delays some starts far more than others.
void add_waits_beside_pollers(const Evidence& evidence, const Series& overview,
                              FindingDraft& found) {
  const auto waits = waits_of(evidence, overview);
  if (waits.empty()) return;
  const double least = std::ranges::min(waits);
  const double quickest = std::ranges::min(values_of(overview, Column::total));
  const auto delayed = static_cast<std::size_t>(std::ranges::count_if(waits, [&](double waited) {
    return waiting_tuning::costly_wait.is_exceeded(quickest, quickest + waited - least);
  }));
  const auto api = backend_title(overview.backend);
  if (delayed >= waiting_tuning::least_delayed_starts &&
      static_cast<double>(delayed) >=
          waiting_tuning::least_delayed_share * static_cast<double>(waits.size())) {
    found.severity = severity::warning;
    found.seconds_lost = std::max(found.seconds_lost.value_or(0), mean(waits) - least);
    found.evidence.push_back(fmt::format(
        "{} of {} starts of {} waited in the driver, for up to {}. The quickest waited {}.",
        delayed, waits.size(), api, format_duration(std::ranges::max(waits)),
        format_duration(least)));
  } else if (is_costly(waiting_tuning::costly_even_wait, least, std::max(quickest, least)) &&
             !trial_explains(evidence, overview, least)) {
    found.evidence.push_back(
        fmt::format("Every start of {} waited {} or more in the driver, perhaps only for the GPU.",
                    api, format_duration(least)));
  }
}

FindingDrafts driver_contended(const Evidence& evidence) {
  const auto pollers = pollers_text(evidence);
  FindingDraft found{
      .summary = "Starts wait in the driver, perhaps for another process that keeps polling it.",
      .fix = {
          .sentence =
              pollers.empty()
                  ? "Find the process that holds the lock, and make it poll the driver less often."
                  : "Ask their owner to pause those programs, and run the doctor again. If starts "
                    "are then quick, make them poll less often.",
          .commands = pollers.empty() ? Strings{"grep . /proc/locks"} : Strings(),
          .cost = "Monitoring gets fewer readings."}};
  for (const auto* overview : evidence.measured()) {
    if (runs_on_cpu(*overview) || values_of(*overview, Column::total).empty()) continue;
    add_lock_waits(evidence, *overview, found);
    if (!pollers.empty()) add_waits_beside_pollers(evidence, *overview, found);
  }
  if (found.evidence.empty()) return {};
  found.evidence.push_back(pollers);
  found.steps = {steps_in_driver.begin(), steps_in_driver.end()};
  return {found};
}

}  // namespace

Rules polling_rules() { return {{driver_contended_id, scope::doctor, driver_contended}}; }

}  // namespace gpulife
