#pragma once

#include <optional>

#include "measure/engine.hpp"

namespace gpulife {

struct SamplingLimits {
  std::optional<int> runs;       // --runs
  std::optional<double> budget;  // --budget
};

// When the lifecycle table has enough; docs/method.md gives the reasons for its numbers.
class TableSampling final : public StoppingRule {
 public:
  explicit TableSampling(SamplingLimits limits) : limits_(limits) {}

  std::string reason_to_stop(const Trials& trials, const Trial& trial) override;
  double seconds_left(const Trials& trials, const Trial& trial) override;

 private:
  double share_of_budget(const Trials& trials) const;

  SamplingLimits limits_;
};

}  // namespace gpulife
