#pragma once

#include <optional>
#include <vector>

#include "measure/engine.hpp"

namespace gpulife {

// Why each trial should stop as a baseline; empty while any trial that names it goes on.
// `decide(trial, baseline)` is called for each trial that names one. It stops that trial if it is
// time to, and returns its reason, or std::nullopt if the baseline need not heed this trial.
template <class Decide>
std::vector<StopReason> reasons_to_stop_baselines(Trials& trials, const Decide& decide) {
  std::vector<StopReason> reasons(trials.size(), stop_reason::unpaired);
  for (auto& trial : trials) {
    const auto baseline = trial.series.paired_with;
    if (!baseline) continue;
    const std::optional<StopReason> reason = decide(trial, trials.at(*baseline));
    if (reason && !reasons[*baseline].empty()) reasons[*baseline] = *reason;
  }
  return reasons;
}

}  // namespace gpulife
