#include "features/diff/program_ab.hpp"

#include <algorithm>

#include "compare/paired_sampling.hpp"
#include "measure/plan.hpp"
#include "record/note_kind.hpp"

namespace gpulife {
namespace {

const NoteKind sides_not_traced{"sides-not-traced",
                                "No time was left to trace which part changed. Raise --budget."};

Trials timed_sides(const ProgramAbRequest& request) {
  Trials trials;
  for (const auto* side : {&request.a, &request.b}) {
    auto& trial = trials.emplace_back(timed_trial(side->command, request.options));
    trial.series.side = side == &request.a ? "a" : "b";
    trial.series.condition.environment = trial.invocation.environment = side->environment;
    trial.activity = "Timing " + capitalised(trial.series.side);
    // Two commands are compared as one piece of work, whatever they are called.
    if (request.a.command != request.b.command || side->text != command_text(side->command))
      trial.series.condition.program = either_command;
  }
  trials[1].series.paired_with = 0;
  return trials;
}

// One pair shows whether the sides do the same work. More are needed to name a part that changed,
// or to learn how much the work varies by itself.
void trace_sides(Executor& executor, const Criteria& criteria, double budget, bool has_changed,
                 Plan& plan) {
  Trials traced;
  double round_cost = 0;
  for (const auto& timed : plan.trials) {
    traced.push_back(traced_trial(timed));
    traced.back().activity = "Tracing " + capitalised(timed.series.side);
    budget -= timed.seconds_spent();
    round_cost += timed.expected_cost();
  }
  traced[1].series.paired_with = 0;
  run_experiment(traced, executor, FixedRuns(1));
  const bool may_differ =
      work_difference(work_of(traced[0]), work_of(traced[1]), WorkKept::all).has_value();
  if ((has_changed || may_differ) && 2 * round_cost <= budget) {
    run_experiment(
        traced, executor,
        PairedSampling(traced, criteria,
                       {{traced_looks.begin(), traced_looks.end()}, budget, has_changed}));
  } else if (has_changed) {
    plan.notes.push_back(sides_not_traced());
  }
  traced[1].series.paired_with = plan.trials.size();
  plan.trials.insert(plan.trials.end(), traced.begin(), traced.end());
  for (const auto& side : traced) {
    for (auto process : side.processes) {
      if (process.condition.program == side.processes[0].condition.program) continue;
      process.side = side.series.side;
      process.trial = side.series.trial;
      plan.trials.push_back({.series = std::move(process)});
    }
  }
}

}  // namespace

// A shell that stayed would be the traced program, with all of the start inside one child.
ProgramSide shell_side(const std::string& line, EnvironmentChanges environment) {
  const auto words = split_list(line, ' ');
  const bool is_one_program =
      line.find_first_of(";&|()`\n") == std::string::npos && !words.empty() &&
      !contains(words[0], "=") &&
      !contains(Strings{"exec", "exit", ".", ":", "!", "eval", "command"}, words[0]);
  return {{"/bin/sh", "-c", is_one_program ? "exec " + line : line}, line, std::move(environment)};
}

Record measure_program_ab(Executor& executor, ProgramAbRequest request) {
  auto& limits = request.limits;
  if (!limits.runs && !limits.budget) limits.budget = usual_program_budget;
  auto schedule = ab_schedule(limits);
  schedule.rounds_kept = 1;
  // A short budget must not make a slow side look like one that hangs.
  if (request.options.timeout == unlimited)
    request.options.timeout = std::max(schedule.budget, usual_program_budget);
  Plan plan{.trials = timed_sides(request)};
  PairedSampling sampling(plan.trials, request.criteria, schedule);
  run_experiment(plan.trials, executor, sampling);
  const auto judgements =
      judge_pairs(plan.trials[0].series, plan.trials[1].series, sampling.criteria());
  if (!executor.stop_requested() && !judgements.empty()) {
    trace_sides(executor, request.criteria, schedule.budget,
                std::ranges::any_of(judgements, &Judgement::changed), plan);
  }
  for (const auto& trial : plan.trials) {
    for (const auto& note : trial.notes) add_once(plan.notes, note);
  }
  Survey none;
  auto record = record_of(executor, record_kind::ab, none, plan, request.options.timeout);
  record.settings = settings_of(sampling.criteria());
  record.settings.merge(settings_of(request.options));
  record.settings["command_a"] = request.a.text;
  record.settings["command_b"] = request.b.text;
  if (request.a.command == request.b.command) record.settings[one_command_setting] = "yes";
  return record;
}

}  // namespace gpulife
