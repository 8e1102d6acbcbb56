#include <fmt/core.h>

#include <algorithm>

#include "features/doctor/rules/doctor_rules.hpp"
#include "findings/clean_start/verdict.hpp"
#include "findings/node_tuning.hpp"
#include "findings/vendor.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

bool blames_preload(const CleanStart& search) {
  return is_proven(search) && std::ranges::all_of(search.cures[0].settings, [](const auto& one) {
           return one.variable == "LD_PRELOAD";
         });
}

// A setting that slows several APIs is one finding.
FindingDrafts slowed_by_settings(const Evidence& evidence, bool by_preload) {
  FindingDrafts all;
  for (const auto& search : evidence.record().clean_starts) {
    if (!search.is_about_speed() || !is_proven(search) || blames_preload(search) != by_preload)
      continue;
    auto found = proven_cause(search);
    const auto same = std::ranges::find(all, found.summary, &FindingDraft::summary);
    if (same == all.end()) {
      all.push_back(std::move(found));
      continue;
    }
    if (found.seconds_lost > same->seconds_lost) std::swap(found, *same);
    for (const auto& line : found.evidence) add_once(same->evidence, line);
  }
  return all;
}

FindingDrafts environment_slow(const Evidence& evidence) {
  auto all = slowed_by_settings(evidence, false);
  FindingDraft open{.summary = "One of your settings seems to slow every start.",
                    .fix = {"Raise --budget, so that the doctor can find out which one it is."}};
  for (const auto& search : evidence.record().clean_starts) {
    if (search.is_about_speed() && search.result == clean_result::differs)
      open.evidence.push_back(result_text(search));
  }
  return all.empty() ? if_evident(open) : all;
}

FindingDrafts preload_slow(const Evidence& evidence) {
  auto all = slowed_by_settings(evidence, true);
  for (auto& found : slowed_by_layer(evidence, trial_kind::without_preload))
    all.push_back(std::move(found));
  return all;
}

// Every driver spends something on each visible GPU; only a large cost is a fault.
FindingDraft cost_of_visible_gpus(const Evidence& evidence, const Series& all, const Series& one,
                                  double seconds) {
  const int others = std::max(1, all.samples.front().worker.visible_devices.value_or(0) - 1);
  const double per_gpu = seconds / others;
  Fix fix{.sentence = "Let each job see only the GPUs that it uses.",
          .cost = "The job cannot reach the hidden GPUs, not even peer to peer."};
  if (const auto setting = split(fact(one.facts, fact_key::visible_alone_by), '=');
      setting.size() == 2)
    fix.commands = {export_command(setting[0], setting[1])};
  // One slow GPU can be the whole cost, unless the growth exceeds even that GPU's time.
  const bool is_fault = per_gpu >= node_tuning::unhealthy_seconds_per_gpu &&
                        (gpu_slow(evidence).empty() || evidence.growth_with_gpus());
  return {.severity = is_fault ? severity::warning : severity::info,
          .summary = fmt::format("Each visible device costs {} at every start, used or not.",
                                 format_duration(per_gpu)),
          .fix = fix};
}

FindingDrafts scales_with_gpus(const Evidence& evidence) {
  const auto* trial = evidence.best_what_if(trial_kind::one_visible);
  if (trial != nullptr && trial->helps()) {
    return tested_by(
        trial, cost_of_visible_gpus(evidence, *trial->baseline, *trial->series, trial->gain()));
  }
  const auto growth = evidence.growth_with_gpus();
  if (!growth) return {};
  auto found = cost_of_visible_gpus(evidence, *growth->overview, *growth->alone, growth->seconds);
  found.confirmed = true;
  found.seconds_lost = growth->seconds;
  for (const Step step : growth->steps) {
    found.evidence.push_back(
        fmt::format("{}'s {} takes {} with all GPUs visible, and {} with one.",
                    backend_title(growth->overview->backend), name_of(step),
                    format_duration(median_of(*growth->overview, step).value_or(0)),
                    format_duration(median_of(*growth->alone, step).value_or(0))));
  }
  return {found};
}

FindingDrafts keep_gpu_open(const Evidence& evidence) {
  const auto* trial = evidence.best_what_if(trial_kind::held_open);
  const auto persistence =
      trial == nullptr ? "" : device_fact(*trial->baseline, fact_key::persistence);
  if (trial == nullptr || !trial->helps() || persistence == "off") return {};
  Fix fix{"For many short jobs, keep one idle process that has listed the GPUs."};
  if (!holding_backend(*trial->baseline).empty()) {
    fix = {
        .sentence = "For many short programs, keep the driver started while the job's script runs.",
        .commands = {"gpulife hold -- ./job.sh"},
        .cost = "A few MiB of GPU memory. The GPU cannot be reset meanwhile."};
  }
  return tested_by(
      trial, {.summary = "Programs start and end sooner while another process has the GPU open.",
              .evidence = {persistence == "on" ? "Persistence mode is already on." : ""},
              .fix = fix});
}

FindingDrafts startup_serialised(const Evidence& evidence) {
  const auto* trial = evidence.best_what_if(trial_kind::processes);
  if (trial == nullptr) return {};
  const double alone = trial->baseline_total();
  if (!node_tuning::queued_start.is_exceeded(alone, alone - trial->gain())) return {};
  const double each = -trial->gain() / (trial->series->condition.processes - 1);
  return {
      {.confirmed = true,
       .summary = fmt::format("Processes that start together wait for each other: each adds {}.",
                              format_duration(each)),
       .evidence = {trial->outcome_text()},
       .fix = {.sentence = "Where many ranks share a GPU, start fewer processes with more "
                           "threads, or keep them alive between tasks.",
               .cost = "The application must be changed."}}};
}

}  // namespace

// One sample each is only a suspicion, and a reason to speak only if the gap is gross.
FindingDrafts gpu_slow(const Evidence& evidence) {
  const auto alone = evidence.measured(trial_kind::gpu_alone);
  const auto peers = most_unequal_peers(alone);
  if (!peers || alone[peers->slow]->devices.empty()) return {};
  const auto& slow = *alone[peers->slow];
  const double slow_total = median_of(slow, Column::total).value_or(0);
  const auto* trial = evidence.best_what_if(trial_kind::healthy_peer);
  const bool decided = trial != nullptr && (trial->helps() || trial->proves_no_gain());
  // The slowest of many samples is partly chance, so the gap must show again in the trial's own.
  const auto is_gross = [](double quick, double slowest) {
    return node_tuning::grossly_slow_gpu.is_exceeded(quick, slowest);
  };
  const bool stays_gross =
      trial == nullptr || trial->judgements.empty() ||
      is_gross(median_of(*trial->series, Column::total).value_or(0), trial->baseline_total());
  const bool matters = decided ? trial->gains(node_tuning::slow_gpu)
                               : is_gross(slow_total - peers->gap, slow_total) && stays_gross;
  if (!matters) return {};
  return tested_by(
      trial,
      {.severity = severity::warning,
       .summary = fmt::format("{} is much slower to start and stop than another of the same model.",
                              device_title(slow.devices[0])),
       .evidence = {fmt::format("Alone it takes {}, and the other {}.", format_duration(slow_total),
                                format_duration(slow_total - peers->gap))},
       .fix = with_vendor_fix(
           {"Keep jobs off it. Read the kernel's log, and compare the two GPUs' settings.",
            {"dmesg"},
            as_root},
           FixTopic::compare_gpus, slow)});
}

Rules start_cost_rules() {
  return {{"environment-slow", scope::doctor, environment_slow},
          {"preload-slow", scope::doctor, preload_slow},
          {"gpu-slow", scope::doctor, gpu_slow},
          {"scales-with-gpus", scope::doctor, scales_with_gpus},
          {"keep-gpu-open", scope::doctor, keep_gpu_open},
          {"startup-serialised", scope::doctor, startup_serialised}};
}

}  // namespace gpulife
