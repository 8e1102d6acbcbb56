#include "features/diff/ab.hpp"

#include <fmt/core.h>

#include "compare/paired_sampling.hpp"
#include "measure/node/environment.hpp"
#include "record/facts/vendor_names.hpp"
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

// Each side has its own survey, since its environment may bring other drivers and devices.
Survey add_side(Executor& executor, const std::string& side, const EnvironmentChanges& changes,
                TableRequest request, Plan& both) {
  request.workload.condition.environment = changes;
  auto survey = survey_for(executor, request);
  if (request.workload.condition.cache == "cold") refuse_cache_variables(survey, changes);
  auto plan = plan_table(survey, request);
  for (auto& trial : plan.trials) {
    trial.series.side = side;
    both.trials.push_back(std::move(trial));
  }
  for (const auto& note : plan.notes) add_once(both.notes, note);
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
void pair_sides(Trials& trials) {
  Record both{.kind = record_kind::ab};
  for (const auto& trial : trials) both.series.push_back(trial.series);
  SummaryStore store;
  const auto side = [&](const char* name) {
    return side_of({store.add(both, {.side = name, .point_back = true})});
  };
  const auto position = [&](const SeriesSummaries& runs) {
    return static_cast<std::size_t>(runs.at(0)->whole - both.series.data());
  };
  for (const auto& match : match_series(side("a"), side("b")).matches)
    trials[position(match.new_runs)].series.paired_with = position(match.old_runs);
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
  pair_sides(plan.trials);
  PairedSampling sampling(plan.trials, request.criteria, ab_schedule(request.limits));
  run_experiment(plan.trials, executor, sampling);
  note_skipped(plan.trials, plan.notes);
  auto record = record_of(executor, record_kind::ab, survey, plan, request.table.workload.timeout);
  record.settings = settings_of(sampling.criteria());
  return record;
}

}  // namespace gpulife
