#include "experiments/health_check.hpp"

#include <algorithm>

#include "diagnose/health/gpu_states.hpp"
#include "diagnose/health/policy_rules.hpp"
#include "experiments/health_sampling.hpp"
#include "measure/device_facts.hpp"

namespace gpulife {
namespace {

// The end of the time is kept for a killed worker to die, and for reporting.
Deadline deadline_within(double seconds, double began) {
  const double reserve = std::min(2.0, seconds / 5);
  return {.stop_at = began + seconds - reserve,
          .give_up_at = began + seconds - reserve * 0.75,
          .stall_seconds = seconds / 2};
}

// The monitors tell busy from broken, and are not worth their start otherwise.
void ask_monitors(Executor& executor, Series& series, Record& record) {
  record.series.push_back(std::move(series));
  add_device_facts(record, executor, executor.deadline->stall_seconds / 4);
  series = std::move(record.series.back());
  record.series.pop_back();
}

void try_target(Executor& executor, const Target& target, const HealthCriteria& criteria,
                double survey_seconds, Record& record) {
  Trials trials{health_trial(target, criteria)};
  double began = executor.now();
  const auto shown = split_by_process({target.backend, target.platform, target.platform->devices});
  if (target.backend->first_sample && target.devices == shown[0].devices) {
    trials[0].series.samples = {*target.backend->first_sample};
    began -= survey_seconds;
  } else {
    run_experiment(trials, executor, FixedRuns(1));
  }
  if (!trials[0].finished() && status_of(trials[0].series) != status::interrupted) {
    if (status_of(trials[0].series) != status::ok) ask_monitors(executor, trials[0].series, record);
    run_experiment(trials, executor,
                   HealthSampling(record, target, criteria, began, executor.deadline->stop_at));
  }
  const auto& last = trials.back().series;
  record.interrupted |=
      last.stopped == stop_reason::interrupted || status_of(last) == status::interrupted;
  if (trials.size() > 1 && last.samples.empty()) trials.pop_back();
  for (auto& trial : trials) {
    trial.series.stopped = {};  // The GPUs' states say how each try ended.
    record.series.push_back(std::move(trial.series));
  }
}

// A backend's failed listings go before its last one. If that did not fail, they get their own row.
void add_failed_listings(const Survey& survey, std::vector<Series> failed, Record& record) {
  for (const auto& backend : survey) {
    const auto& earlier = backend.failed_listings;
    bool failed_again = false;
    for (auto& series : failed) {
      if (series.backend != backend.inventory.name || !is_broken(series.samples.at(0))) continue;
      series.samples.insert(series.samples.begin(), earlier.begin(), earlier.end());
      failed_again = true;
    }
    if (earlier.empty() || failed_again) continue;
    auto& row = failed.emplace_back(failed_series(backend.inventory, "", backend.inventory.survey));
    row.samples.insert(row.samples.begin(), earlier.begin(), earlier.end());
    row.trial = trial_kind::listing;
  }
  record.series.insert(record.series.end(), failed.begin(), failed.end());
}

}  // namespace

Record check_health(Executor& executor, Selection selection, const HealthCriteria& criteria,
                    double began) {
  auto record = executor.new_record(record_kind::check);
  record.settings = executor.caller_problems();
  const auto deadline = executor.deadline.emplace(deadline_within(criteria.deadline, began));
  const auto backends = chosen_backends(executor.installation, selection.backends);
  // A worker that is only slow to die gets as long as any step does.
  if (const auto stuck = executor.await_earlier_workers(began + deadline.stall_seconds)) {
    record.findings = {stuck_worker_finding(stuck->pid, stuck->state, stuck->wait_channel)};
    return record;
  }
  if (selection.device_type.empty()) selection.device_type = "gpu";
  const bool takes_all = selection.devices.empty() && selection.device_type != "cpu" &&
                         (selection.platform.empty() || !selection.backends.empty());
  const double survey_began = executor.now();
  const auto survey =
      survey_backends(executor, {backends, {}, criteria.deadline, takes_all, tries_for_an_error});
  const double survey_seconds = executor.now() - survey_began;
  for (const auto& backend : survey) record.backends.push_back(backend.inventory);
  record.interrupted = was_interrupted(survey);
  const auto targets = select_targets(survey, selection);
  record.notes = targets.notes;
  for (const auto& target : targets.usable) {
    for (const auto& group : split_by_process(target))
      try_target(executor, group, criteria, survey_seconds, record);
  }
  add_failed_listings(survey, targets.failed, record);
  mark_late_hang(record, criteria.deadline);

  const bool hung = std::ranges::any_of(record.series, [](const Series& series) {
    return std::ranges::count(series.samples, status::timeout, &Sample::status) > 0;
  });
  if (hung) record.interrupted = false;  // The rest was left out on purpose.
  if (record.interrupted)
    record.settings[setting_key::stopped] =
        executor.now() >= deadline.stop_at ? "deadline" : "signal";
  // The monitors may know why a GPU is missing, and have most facts that a policy can require.
  const bool wants_facts = gpus_shown(record) < gpus_expected(record, criteria) ||
                           (!hung && lacks_policy_facts(record, criteria));
  if (wants_facts && !executor.stop_requested())
    add_device_facts(record, executor, deadline.stall_seconds / 4);
  record.findings = health_findings(record, criteria);
  fail_and_mute(record, criteria);
  return record;
}

}  // namespace gpulife
