#pragma once

#include "features/faster/remedy_judgement.hpp"
#include "measure/budget.hpp"
#include "measure/engine.hpp"

namespace gpulife {

// The time for one experiment.
struct RemedyTime {
  Budget share;  // Only a remedy that promises a gain goes on after this.
  Budget most;
  double seconds_after = 0;  // What the later trials are likely to take, for the progress line.
};

// The remedies that one trial adds to the trial that it is paired with.
struct RemedyBatch {
  ProgramRemedies remedies;
  std::vector<RemedyVerdict> verdicts;  // One for each; empty while it is being sampled.
  int last_round = 0;                   // That the verdicts rest on.
  Series after_failure;                 // Runs without the batch, made if one with it went wrong.
};

// The first trial is a warm baseline. Each later one has a batch, and is paired with an earlier
// one, so that one run serves two comparisons. This rule samples a trial for as long as a batch
// that is not settled needs it.
//
// The program's very first run, if given, may spare the baseline one run. It may have been cold, so
// it counts only if a plain run between two far quicker runs with the remedies takes as long.
class RemedySampling final : public StoppingRule {
 public:
  RemedySampling(std::vector<RemedyBatch>& batches, double run_seconds, RemedyTime time,
                 std::optional<Trial> first_run)
      : StoppingRule(time.most.ends()),
        batches_(batches),
        run_seconds_(run_seconds),
        time_(time),
        first_run_(std::move(first_run)) {}

  Round next_round(Trials& trials, double now) override;
  std::optional<double> seconds_left(const Trials& trials, double now) override;

  // Gives verdicts to the batches that were cut short.
  void close_all(const Trials& trials);

 private:
  bool is_open(std::size_t batch) const { return batches_[batch].verdicts.empty(); }
  void consider_first_run(Trials& trials);
  Round needed_trials(Trials& trials) const;
  std::vector<RemedyVerdict> verdicts_of(const Trials& trials, std::size_t batch) const;
  void close(const Trials& trials, std::size_t batch);
  bool is_done(const Trials& trials, std::size_t batch, double cost, double now) const;

  std::vector<RemedyBatch>& batches_;
  double run_seconds_;
  RemedyTime time_;
  std::optional<Trial> first_run_;  // Until it has been considered.
  bool first_run_counts_ = false;
};

// This rule runs a trial until it works, or has failed too often.
class UntilItWorks final : public StoppingRule {
 public:
  using StoppingRule::StoppingRule;
  Round next_round(Trials& trials, double /*now*/) override {
    return counted_samples(trials[0].series) > 0 ? Round() : unfinished(trials);
  }
};

}  // namespace gpulife
