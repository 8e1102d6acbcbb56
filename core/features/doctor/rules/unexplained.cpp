#include <fmt/core.h>

#include <algorithm>

#include "features/doctor/rules/doctor_rules.hpp"
#include "findings/clean_start/verdict.hpp"
#include "findings/layers.hpp"
#include "findings/node_tuning.hpp"
#include "record/text/series_text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

int first_index(const Series& series) {
  return series.devices.empty() ? 0 : series.devices[0].index;
}

bool share_first_gpu(const Series& one, const Series& other) {
  return same_platform(one, other) ||
         (!one.devices.empty() && !other.devices.empty() && !one.devices[0].pci.empty() &&
          one.devices[0].pci == other.devices[0].pci);
}

// A trial is taken later than the overview, and load on the node may have stretched only one of
// them. So a remedy that removes a step's work saves its share of the overview, and not its
// seconds.
double saved_in(const Series& overview, Step step, double before, double after) {
  if (!node_tuning::step_removed.is_exceeded(after, before)) return before - after;
  return std::max(before, median_sum(overview, {step})) * (1 - after / before);
}

// What is left of those columns if each step is shortened as this trial shortened it, or as hiding
// the other GPUs does. The two may save the same seconds, so a step gets only the larger saving.
double left_with(const WhatIf* trial, const std::optional<GpuGrowth>& growth,
                 const Series& overview, std::initializer_list<Column> columns) {
  double left = median_sum(overview, columns);
  for (const Step step : all_steps) {
    if (std::ranges::count(columns, column_of(step)) == 0) continue;
    const auto saving = [&](const Series* before, const Series* after) {
      return saved_in(overview, step, median_sum(*before, {step}), median_sum(*after, {step}));
    };
    double saved = trial == nullptr ? 0 : saving(trial->baseline, trial->series);
    if (growth && std::ranges::count(growth->steps, step) > 0)
      saved = std::max(saved, saving(growth->overview, growth->alone));
    left -= saved;
  }
  return left;
}

// What is left of those columns after the best remedy that another finding already gives.
double left_after_remedies(const Evidence& evidence, const Series& overview,
                           std::initializer_list<Column> columns) {
  auto growth = evidence.growth_with_gpus();
  if (growth && !share_first_gpu(overview, *growth->overview)) growth.reset();
  double least = left_with(nullptr, growth, overview, columns);
  const auto alone = evidence.measured(trial_kind::gpu_alone);
  if (const auto peers = most_unequal_peers(alone); peers && !gpu_slow(evidence).empty()) {
    least = std::min(least, median_sum(*alone[peers->peer], columns));
  }
  for (const auto& trial : evidence.what_ifs()) {
    // A setting that is added can save time on any node, so it explains nothing, unless it is there
    // to go without something.
    const bool adds_a_setting =
        !leaves_something_out(trial.series->trial) &&
        std::ranges::any_of(trial.series->condition.environment,
                            [](const auto& change) { return change.second.has_value(); });
    const bool holds_warm_gpu =
        trial.series->trial == trial_kind::held_open &&
        (device_fact(overview, fact_key::persistence) != "off" || trial.proves_no_gain());
    const bool only_a_gain = adds_a_setting || holds_warm_gpu;
    const bool is_about_other_gpu = trial.series->trial == trial_kind::healthy_peer &&
                                    first_index(*trial.baseline) != first_index(overview);
    if (only_a_gain || is_about_other_gpu || !share_first_gpu(overview, *trial.baseline)) continue;
    // A trial cut short proves nothing, but neither is the cause then unknown.
    if (!trial.judgements.empty())
      least = std::min(least, left_with(&trial, growth, overview, columns));
  }
  for (const auto& search : evidence.record().clean_starts) {
    if (!search.is_about_speed() || !is_proven(search) || search.backend != overview.backend ||
        search.platform != overview.platform)
      continue;
    for (const Step step : all_steps) {
      if (std::ranges::count(columns, column_of(step)) == 0) continue;
      const double after = median_sum({.samples = search.cures[0].without}, {step});
      least -= saved_in(overview, step, after + seconds_lost_to(search, step), after);
    }
  }
  return least;
}

FindingDrafts slow_in(const Evidence& evidence, std::initializer_list<Column> columns,
                      const char* subject, FindingDraft found) {
  const auto left = [&](const Series* series) {
    return left_after_remedies(evidence, *series, columns);
  };
  const auto measured = evidence.measured();
  const auto slowest = std::ranges::max_element(measured, {}, left);
  if (slowest == measured.end() || left(*slowest) < node_tuning::slow_start_seconds) return {};
  for (const auto& step : evidence.attribution_of(**slowest)) {
    if (std::ranges::count(columns, column_of(step.step)) == 0 ||
        step.seconds < node_tuning::named_step_seconds)
      continue;
    found.steps.push_back(step.step);
    found.evidence.push_back(fmt::format(
        "{}'s {} takes {}{}.", backend_title((*slowest)->backend), name_of(step.step),
        format_duration(step.seconds),
        step.sinks.empty()
            ? ""
            : fmt::format(", {} of it {}", format_percent(step.sinks[0].seconds / step.seconds),
                          step.sinks[0].what)));
  }
  if (node_tuning::partly_explained.is_exceeded(left(*slowest), median_sum(**slowest, columns))) {
    found.summary = fmt::format("Even with the best fix, {} still takes {}, for no known cause.",
                                subject, format_duration(left(*slowest)));
  }
  found.severity = severity::warning;
  found.seconds_lost = left(*slowest);
  found.evidence.push_back(pollers_text(evidence));
  found.fix = {
      "Compare another driver version or another node of this kind, and send the vendor a report.",
      {report_command}};
  return {found};
}

FindingDrafts slow_unknown(const Evidence& evidence) {
  return slow_in(
      evidence,
      {Column::setup, Column::compilation, Column::kernel, Column::buffer, Column::launch},
      "start-up", {.summary = "Start-up is slow, and no trial has shown why."});
}

FindingDrafts teardown_slow(const Evidence& evidence) {
  return slow_in(
      evidence, {Column::cleanup, Column::exit}, "teardown",
      {.summary =
           "Programs are slow to exit after their work is done, and no trial has shown why."});
}

// Medians hide a start that now and then takes far longer.
FindingDrafts start_spikes(const Evidence& evidence) {
  FindingDraft found{
      .confirmed = true,
      .summary = "Now and then a start takes far longer than usual, and no trial has shown why.",
      .fix = {"Look for other work on the node at such times, such as a program that polls the "
              "GPU. Many samples show how often it happens.",
              {"gpulife run --runs 100 --steps"}}};
  for (const auto& series : evidence.record().series) {
    const auto totals = values_of(series, Column::total);
    if (totals.size() < node_tuning::least_samples_for_spike || is_probe(series) ||
        series.trial == trial_kind::attribution)
      continue;
    const double usual = median(totals);
    const double worst = std::ranges::max(totals);
    if (!node_tuning::start_spike.is_exceeded(usual, worst)) continue;
    if (node_tuning::serious_start_spike.is_exceeded(usual, worst))
      found.severity = severity::warning;
    found.evidence.push_back(fmt::format(
        "{}: the worst of {} starts took {}, and the usual one {}.", series_name(series),
        totals.size(), format_duration(worst), format_duration(usual)));
  }
  if (!found.evidence.empty()) found.evidence.push_back(pollers_text(evidence));
  return if_evident(found);
}

}  // namespace

Rules unexplained_rules() {
  return {{"slow-unknown", scope::doctor | scope::symptom, slow_unknown},
          {"teardown-slow", scope::doctor | scope::symptom, teardown_slow},
          {start_spikes_id, scope::doctor, start_spikes}};
}

}  // namespace gpulife
