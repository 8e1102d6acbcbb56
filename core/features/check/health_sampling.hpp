#pragma once

#include "features/check/gpu_states.hpp"
#include "features/check/health.hpp"
#include "measure/plan.hpp"

namespace gpulife {

// The stopping rule for a check's first try of some GPUs: one sample. It also holds what applies to
// all of a check's tries. The record has the tries that are over.
class FirstTry : public StoppingRule {
 public:
  FirstTry(const Record& record, const HealthCriteria& criteria)
      : record_(record), criteria_(criteria) {}

  Round next_round(Trials& trials, double now) override;
  // Failures are counted for each GPU, and one trial may meet those of many.
  std::size_t max_failures() const override { return std::numeric_limits<std::size_t>::max(); }
  // The last call had gone on far longer than the node's other GPUs needed. The executor itself
  // knows a hang only by its share of the deadline.
  std::optional<std::string> sign_of_hang(const Trials& trials, const Trial& trial,
                                          const Sample& cut) const override;

 protected:
  const Record& record_;
  const HealthCriteria& criteria_;
};

// The stopping rule for the further tries on one platform. It adds trials until each GPU is proven,
// busy or sick. Starting the driver is what takes the time, so it tries as many at once as it can.
class FurtherTries final : public FirstTry {
 public:
  // The first try began at `began`, and the executor stops at `end`.
  FurtherTries(const Record& record, const Target& target, const HealthCriteria& criteria,
               double began, double end)
      : FirstTry(record, criteria), target_(target), latest_began_(began), end_(end) {}

  Round next_round(Trials& trials, double now) override;

 private:
  Round try_gpus(Trials& trials, const std::vector<const GpuHealth*>& gpus, bool alone) const;

  const Target& target_;
  double latest_began_;
  double end_;
};

// A check's trial of all the target's devices.
Trial health_trial(const Target& target, const HealthCriteria& criteria, bool hide = true);

}  // namespace gpulife
