#pragma once

#include <limits>

#include "measure/executor.hpp"
#include "model/note.hpp"

namespace gpulife {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

// A trial is a condition that is ready to be sampled: how to launch it, and the series that its
// samples fill. Experiments make trials, and the engine samples them.
struct Trial {
  Series series;
  Launch launch;
  std::string activity;  // For the progress line; empty to name the series and the round.
  // Trials of one group use the same devices, or the first few of them. When one hangs, the engine
  // does not try the others that use as many. 0 is no group.
  int group = 0;
  bool warms_up = true;            // Its first sample is saved, but not counted.
  bool keeps_interrupted = false;  // A sample that was cut short is saved too.

  std::vector<double> sample_costs;  // Seconds that each sample took, its preparation included.
  std::vector<Series> processes;     // Of a traced command: a series for each of its processes.
  Notes notes;
  CommonResults results;  // Of the runs that count, if the launch keeps them.

  bool finished() const { return !series.stopped.empty(); }
  double seconds_spent() const;
  // What the next sample is likely to cost; 0 before the first.
  double expected_cost() const;
};

// An experiment hands the engine all its trials in one such list.
using Trials = std::vector<Trial>;

// A round lists the trials that each get one sample next. It points into the Trials.
using Round = std::vector<Trial*>;

// Each experiment gives the engine a stopping rule, which says which trials need another sample.
// The engine itself stops a trial that fails, so a rule only has to leave finished trials out.
class StoppingRule {
 public:
  virtual ~StoppingRule() = default;

  // Asked between rounds, with the executor's time. An empty round ends the experiment. The rule
  // may give a trial that has enough its reason, in Series::stopped.
  virtual Round next_round(Trials& trials, double now) = 0;
  // For the progress line.
  virtual std::optional<double> seconds_left(const Trials& /*trials*/, double /*now*/) {
    return {};
  }
};

// This rule takes so many samples of each trial, or fewer if one fails.
class FixedRuns final : public StoppingRule {
 public:
  explicit FixedRuns(int runs) : runs_(static_cast<std::size_t>(runs)) {}
  Round next_round(Trials& trials, double now) override;

 private:
  std::size_t runs_;
};

// The trials that have not stopped.
Round unfinished(Trials& trials);

// The one sampling loop. Each round has a new random order, so that drift falls on all trials
// alike. It ends when the rule has enough, or at a request to stop.
void run_experiment(Trials& trials, Executor& executor, StoppingRule& rule);

inline void run_experiment(Trials& trials, Executor& executor, StoppingRule&& rule) {
  run_experiment(trials, executor, rule);
}

}  // namespace gpulife
