#pragma once

#include "compare/paired_sampling.hpp"

// When the first builds of a plan have enough samples; docs/measuring.md explains the numbers.
namespace gpulife {

// What is left of the limits for the cached samples, if first builds are to follow them.
SamplingLimits limits_before_first_builds(const Trials& trials, SamplingLimits limits);

// This rule samples the first builds of trials whose cached samples are taken. A run that is only
// printed takes one of each. A saved run goes on while their error is a share of the whole start
// that matters. Its budget is that of the cached samples and the first builds together.
class FirstBuildSampling final : public StoppingRule {
 public:
  explicit FirstBuildSampling(SamplingLimits limits) : limits_(limits) {}

  Round next_round(Trials& trials, double now) override;

 private:
  StopReason reason_to_stop(const Trial& trial, double seconds_left) const;

  SamplingLimits limits_;
};

// The first builds that a paired experiment samples in its next round. Each pair stops as soon as
// it is settled, whether or not its cached samples go on.
Round next_first_build_pairs(Trials& trials, const Criteria& criteria, const PairSchedule& schedule,
                             std::size_t series_compared);

// What the first builds have taken of a paired experiment's budget: never more than their share.
double seconds_on_first_build_pairs(const Trials& trials, const PairSchedule& schedule);

}  // namespace gpulife
