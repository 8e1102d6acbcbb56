#pragma once

#include "measure/budget.hpp"
#include "measure/plan.hpp"

namespace gpulife {

// These are the user's --runs and --budget. Each experiment has its own defaults for them.
struct SamplingLimits {
  std::optional<int> runs;
  std::optional<double> budget;
  bool is_saved = false;  // The record is kept, so it may be compared later.
};

// This rule says when the lifecycle table has enough samples; docs/measuring.md explains its
// numbers.
class TableSampling final : public StoppingRule {
 public:
  explicit TableSampling(SamplingLimits limits) : limits_(limits) {}

  Round next_round(Trials& trials, double now) override;
  std::optional<double> seconds_left(const Trials& trials, double now) override;

 private:
  SamplingGoal goal() const { return limits_.is_saved ? saved_run_goal : printed_run_goal; }
  StopReason reason_to_stop(const Trial& trial, Budget share) const;
  bool needs_no_repeat(const Trial& trial, double seconds_of_run) const;
  Budget share_of_budget(const Trials& trials) const;

  SamplingLimits limits_;
};

}  // namespace gpulife
