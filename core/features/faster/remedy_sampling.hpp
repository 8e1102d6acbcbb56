#pragma once

#include "compare/paired_sampling.hpp"
#include "features/faster/remedy_trials.hpp"
#include "measure/budget.hpp"

namespace gpulife {

// The time for one remedy's trial.
struct RemedyTime {
  Budget share;  // Only a remedy that promises a gain goes on after this.
  Budget most;
  double seconds_after = 0;  // What the later trials are likely to take, for the progress line.
};

// This rule samples a baseline, which is warm, and one remedy. It is `ab`'s rule with earlier
// looks, so that a large gain needs few pairs, and it gives up on a remedy that shows no gain.
class RemedySampling final : public StoppingRule {
 public:
  RemedySampling(const Trials& trials, double run_seconds, RemedyTime time, double now);

  Round next_round(Trials& trials, double now) override;
  std::optional<double> seconds_left(const Trials& trials, double now) override;

  // By the times and statuses.
  RemedyResult result(const Trials& trials) const;

 private:
  std::optional<Judgement> judgement(const Trials& trials) const;
  StopReason reason_to_give_up(const Trials& trials, double now) const;
  Round after_failed_remedy(Trials& trials, double now);

  PairedSampling pairs_;
  double run_seconds_;
  RemedyTime time_;
  bool baseline_ran_again_ = false;
};

}  // namespace gpulife
