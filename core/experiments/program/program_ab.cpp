#include "experiments/program/program_ab.hpp"

#include <algorithm>

#include "experiments/paired_sampling.hpp"
#include "experiments/plan.hpp"
#include "model/note_kind.hpp"

namespace gpulife {
namespace {

const NoteKind sides_not_traced{"sides-not-traced",
                                "No time was left to trace which part changed. Raise --budget."};

Trials timed_sides(const ProgramAbRequest& request) {
  Trials trials;
  for (const auto* side : {&request.a, &request.b}) {
    auto& trial = trials.emplace_back(timed_trial(side->command, request.options));
    trial.series.side = side == &request.a ? "a" : "b";
    trial.series.condition.environment = trial.launch.environment = side->environment;
    trial.activity = "Timing " + capitalised(trial.series.side);
    // Two commands are compared as one piece of work, whatever they are called.
    if (request.a.command != request.b.command || side->text != command_text(side->command))
      trial.series.condition.program = "the command";
  }
  trials[1].series.baseline = 0;
  return trials;
}

void trace_sides(Executor& executor, const Criteria& criteria, double budget, Plan& plan) {
  Trials traced;
  double round_cost = 0;
  for (const auto& timed : plan.trials) {
    traced.push_back(traced_trial(timed));
    traced.back().activity = "Tracing " + capitalised(timed.series.side) + ", to see what changed";
    budget -= timed.seconds_spent();
    round_cost += timed.expected_cost();
  }
  if (2 * round_cost > budget) {
    plan.notes.push_back(sides_not_traced());
    return;
  }
  traced[1].series.baseline = 0;
  run_experiment(
      traced, executor,
      PairedSampling(traced, criteria, {{traced_looks.begin(), traced_looks.end()}, budget}));
  traced[1].series.baseline = plan.trials.size();
  plan.trials.insert(plan.trials.end(), traced.begin(), traced.end());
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
  const auto schedule = ab_schedule(limits);
  // A short budget must not make a slow side look like one that hangs.
  if (request.options.timeout == unlimited)
    request.options.timeout = std::max(schedule.budget, usual_program_budget);
  Plan plan{.trials = timed_sides(request)};
  PairedSampling sampling(plan.trials, request.criteria, schedule);
  run_experiment(plan.trials, executor, sampling);
  const auto judgements =
      judge_pairs(plan.trials[0].series, plan.trials[1].series, sampling.criteria());
  if (!executor.stop_requested() && std::ranges::any_of(judgements, &Judgement::changed))
    trace_sides(executor, request.criteria, schedule.budget, plan);
  for (auto& trial : plan.trials) {
    trial.series = without_output(std::move(trial.series));
    for (const auto& note : trial.notes) add_once(plan.notes, note);
  }
  Survey none;
  auto record = record_of(executor, "ab", none, plan, request.options.timeout);
  record.settings = settings_of(sampling.criteria());
  record.settings.merge(settings_of(request.options));
  record.settings["command_a"] = request.a.text;
  record.settings["command_b"] = request.b.text;
  return record;
}

}  // namespace gpulife
