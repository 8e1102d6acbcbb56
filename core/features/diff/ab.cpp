#include "features/diff/ab.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compare/paired_sampling.hpp"
#include "features/diff/diff_tuning.hpp"
#include "features/diff/driver_sides.hpp"
#include "findings/profile_trial.hpp"
#include "measure/node/environment.hpp"
#include "record/facts/vendor_names.hpp"
#include "record/text/series_text.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

// The private cache would silently undo the very thing that is to be compared.
void refuse_cache_variables(const Survey& survey, const EnvironmentChanges& changes) {
  for (const auto& backend : survey) {
    for (const auto& change : changes) {
      if (contains(backend.abilities.cache_paths, change.first) ||
          contains(backend.abilities.cache_switches, change.first)) {
        throw InputError(
            fmt::format("--cache cold sets {} itself, so it cannot be compared. Leave --cache out.",
                        change.first));
      }
    }
  }
}

// Whether the side chooses the visible devices itself. It may only narrow the job's own choice.
bool chooses_devices(const EnvironmentChanges& changes) {
  const auto environment = environment_with({});
  bool chooses = false;
  for (const auto& [name, value] : changes) {
    if (role_of_variable(name) != VariableRole::hides_devices) continue;
    chooses = true;
    if (!environment.contains(name)) continue;
    for (const auto& entry : split_list(value.value_or("all"))) {
      if (contains(split_list(environment.at(name)), entry)) continue;
      throw InputError(fmt::format("'{}' is outside this job's {}={}. Choose among those entries.",
                                   entry, name, environment.at(name)));
    }
  }
  return chooses;
}

void add_trials(const std::string& side, Plan own, Plan& all) {
  for (auto& trial : own.trials) {
    trial.series.side = side;
    for (auto& cold : trial.first_build) cold.series.side = side;
    all.trials.push_back(std::move(trial));
  }
  for (const auto& note : own.notes) add_once(all.notes, note);
}

// Each side has its own survey, since its environment may bring other drivers and devices.
Survey add_side(Executor& executor, const std::string& side, const EnvironmentChanges& changes,
                TableRequest request, Plan& both) {
  request.workload.condition.environment = changes;
  auto survey = survey_for(executor, request);
  if (request.workload.condition.cache == "cold") refuse_cache_variables(survey, changes);
  add_trials(side, plan_table(survey, request), both);
  return survey;
}

// A backend that only the other side has is a result, not something to pass over.
void add_missing_backends(const std::string& side, const Survey& survey, Plan& both) {
  for (const auto& backend : survey) {
    const auto& inventory = backend.inventory;
    Strings sides_with_it;
    for (const auto& trial : both.trials) {
      if (trial.series.backend == inventory.name) add_once(sides_with_it, trial.series.side);
    }
    if (inventory.survey.status != status::absent || sides_with_it.empty() ||
        contains(sides_with_it, side))
      continue;
    auto series = failed_series(inventory, "", inventory.survey);
    series.side = side;
    series.condition.environment = backend.environment;
    both.trials.push_back({.series = std::move(series)});
  }
}

// By the rule that the report will match them by.
void pair_sides(Trials& trials, const std::string& old_side, const std::string& new_side) {
  Record both{.kind = record_kind::ab};
  for (const auto& trial : trials) both.series.push_back(trial.series);
  SummaryStore store;
  const auto side = [&](const std::string& name) {
    return side_of({store.add(both, {.side = name, .point_back = true})});
  };
  const auto position = [&](const SeriesSummaries& runs) {
    return static_cast<std::size_t>(runs.at(0)->whole - both.series.data());
  };
  for (const auto& match : match_series(side(old_side), side(new_side)).matches)
    trials[position(match.new_runs)].series.paired_with = position(match.old_runs);
}

// The driver was chosen by name, so its CPU device is no stand-in for a missing GPU.
Plan plan_driver(const DriverSide& side, TableRequest request) {
  auto& selection = request.selection;
  selection.backends = {side.backend.inventory.name};
  const auto& platforms = side.backend.inventory.platforms;
  if (platforms.size() == 1) selection.platform.clear();
  const bool has_only_cpus = std::ranges::all_of(platforms, [](const Platform& each) {
    return std::ranges::all_of(each.devices, &Device::is_cpu);
  });
  if (has_only_cpus && selection.device_type.empty()) selection.device_type = "cpu";
  auto plan = plan_table({side.backend}, request);
  const auto name = driver_title(side.driver(), side.given) + ": ";
  for (auto& trial : plan.trials) {
    trial.activity = name + series_name(trial.series);
    for (auto& cold : trial.first_build) cold.activity.insert(0, name);
  }
  return plan;
}

// The first build as a trial by itself, which is then profiled as any other.
Trial with_cold_cache(const Trial& trial) {
  auto cold = trial.first_build.at(0);
  cold.series = trial.series;
  cold.series.condition.cache = cold.invocation.cache.mode;
  return cold;
}

// Both sides of each pair that has become slower, with a cold cache where a first build has.
Trials trials_to_profile(const Trials& trials, const Criteria& criteria) {
  const auto pairs = std::ranges::count_if(
      trials, [](const Trial& trial) { return trial.series.paired_with.has_value(); });
  std::set<std::pair<std::size_t, bool>> chosen;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const auto baseline = trials[i].series.paired_with;
    if (!baseline) continue;
    for (const auto& judgement : judge_pairs(series_of(trials[*baseline]), series_of(trials[i]),
                                             criteria, static_cast<std::size_t>(pairs))) {
      if (judgement.verdict != Verdict::slower) continue;
      for (const auto side : {*baseline, i})
        chosen.emplace(side, is_first_build(judgement.measure));
    }
  }
  Trials timed;
  for (const auto& [side, is_cold] : chosen)
    timed.push_back(is_cold ? with_cold_cache(trials[side]) : trials[side]);
  return timed;
}

void profile_slower_sides(Executor& executor, const Criteria& criteria, double budget, Plan& plan) {
  for (const auto& timed : trials_to_profile(plan.trials, criteria)) {
    Trials profiled{profile_trial(timed)};
    run_experiment(profiled, executor, FixedRuns(profile_runs(timed.expected_cost(), budget)));
    plan.trials.push_back(std::move(profiled[0]));
  }
}

}  // namespace

Record measure_ab(Executor& executor, const AbRequest& request) {
  Plan plan;
  auto table = request.table;
  // gpulife's own hiding would overwrite the very variable that is being compared.
  for (const auto* side : {&request.a, &request.b})
    table.workload.condition.hide &= !chooses_devices(*side);
  auto survey = add_side(executor, "a", request.a, table, plan);
  const auto b_survey = add_side(executor, "b", request.b, table, plan);
  add_missing_backends("a", survey, plan);
  add_missing_backends("b", b_survey, plan);
  pair_sides(plan.trials, "a", "b");
  PairedSampling sampling(plan.trials, request.criteria, ab_schedule(request.limits));
  run_experiment(plan.trials, executor, sampling);
  note_skipped(plan.trials, plan.notes);
  auto record = record_of(executor, record_kind::ab, survey, plan, request.table.workload.timeout);
  record.settings = settings_of(sampling.criteria());
  return record;
}

Record measure_drivers(Executor& executor, const DriverAbRequest& request) {
  const double timeout = request.table.workload.timeout;
  ScratchDirectory scratch;
  const auto sides =
      prepare_drivers(executor, request.drivers, request.table.selection, timeout, scratch);
  Plan plan;
  Survey of_baseline;
  std::string baseline;
  for (const auto& side : sides) {
    if (!side.has_started()) {
      plan.trials.push_back({.series = side.failed_row()});
      continue;
    }
    add_trials(side.side, plan_driver(side, request.table), plan);
    if (baseline.empty()) {
      baseline = side.side;
      of_baseline = {side.backend};
    } else {
      pair_sides(plan.trials, baseline, side.side);
    }
  }
  auto limits = request.limits;
  if (!limits.runs && !limits.budget) limits.budget = diff_tuning::usual_drivers_budget;
  const auto schedule = ab_schedule(limits);
  PairedSampling sampling(plan.trials, request.criteria, schedule);
  run_experiment(plan.trials, executor, sampling);
  note_skipped(plan.trials, plan.notes);
  if (!executor.stop_requested())
    profile_slower_sides(executor, sampling.criteria(), schedule.budget, plan);
  auto record = record_of(executor, record_kind::ab, of_baseline, plan, timeout);
  record.settings = settings_of(sampling.criteria());
  return record;
}

ProgressListener once_if_long(ProgressListener listener, std::function<double()> now) {
  const double due = now() + diff_tuning::longest_silent_seconds;
  return [tell = std::move(listener), clock = std::move(now), due,
          is_told = false](const Progress& progress) mutable {
    if (is_told || progress.seconds_left.value_or(0) <= 0 || clock() < due) return;
    is_told = true;
    tell({"running the sides in turn, to compare their times", progress.seconds_left});
  };
}

bool measured_all_sides(const Record& record) {
  const auto is_measured = [](const Series& series) {
    return !series.shows_node() ||
           (counted_samples(series) > 0 && series.stopped != stop_reason::failure);
  };
  return !record.interrupted && std::ranges::all_of(record.series, is_measured);
}

}  // namespace gpulife
