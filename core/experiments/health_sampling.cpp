#include "experiments/health_sampling.hpp"

#include <algorithm>
#include <utility>

namespace gpulife {
namespace {

using Gpus = std::vector<const GpuHealth*>;

template <class Wanted>
Gpus those_of(Gpus gpus, const Wanted& is_wanted) {
  std::erase_if(gpus, [&](const GpuHealth* gpu) { return !is_wanted(*gpu); });
  return gpus;
}

Gpus undecided_gpus(const PlatformHealth& health) {
  Gpus gpus;
  if (!health.unplaced.is_worth_a_try() || health.unplaced.refusals > 1) return gpus;
  for (const auto& gpu : health.gpus) {
    const bool in_doubt = !gpu.history.standing.empty() || !health.unplaced.standing.empty();
    if (gpu.history.is_worth_a_try() && gpu.history.refusals == 0 &&
        (!gpu.worked_in_view || in_doubt))
      gpus.push_back(&gpu);
  }
  return gpus;
}

}  // namespace

Trial health_trial(const Target& target, const HealthCriteria& criteria, bool hide) {
  auto trial = make_trial(target, {.condition = {.hide = hide}, .timeout = criteria.deadline});
  trial.warms_up = false;
  trial.keeps_interrupted = true;
  return trial;
}

Round HealthSampling::next_round(Trials& trials, double now) {
  const double latest_cost = now - std::exchange(latest_began_, now);
  std::vector<const Series*> tries;
  for (const auto& trial : trials) tries.push_back(&trial.series);
  const auto health = judge_platform(record_, tries);
  // A further worker would only get stuck as well.
  if (std::ranges::count(health.faults, FaultKind::hang, &Fault::kind) > 0) return {};
  const auto undecided = undecided_gpus(health);

  // Where failures name no GPU, only trying each alone finds the one to blame.
  const bool seeks_culprit =
      health.unplaced.refusals + health.unplaced.excuses > 0 || health.unplaced.standing.size() > 1;
  // One GPU alone may still show whether its error comes again, when the time is too short for all.
  const bool short_of_time = end_ - now < 1.5 * latest_cost && undecided.size() > 1;
  const auto suspects = those_of(undecided, [&](const GpuHealth& gpu) {
    return !gpu.worked_alone && (seeks_culprit || (short_of_time && !gpu.history.standing.empty()));
  });
  if (!suspects.empty()) return try_gpus(trials, {suspects[0]}, true);

  // A GPU that is likely to refuse would stop the worker before it reaches the others. The others
  // stay visible, as programs meet them, since some faults show only then.
  const bool any_refused = std::ranges::count(health.faults, FaultKind::busy, &Fault::kind) > 0;
  const auto free =
      those_of(undecided, [&](const GpuHealth& gpu) { return !any_refused || !gpu.seems_taken; });
  if (!free.empty()) return try_gpus(trials, free, false);
  const auto taken = those_of(undecided, [](const GpuHealth& gpu) { return !gpu.worked_alone; });
  if (!taken.empty()) return try_gpus(trials, {taken[0]}, true);

  const auto& latest = trials.back().series;
  const bool slow_once =
      counted_samples(latest) == 1 && latest.samples.back().ok() && seems_slow(latest, criteria_);
  return slow_once ? Round{&trials.back()} : Round();
}

Round HealthSampling::try_gpus(Trials& trials, const Gpus& gpus, bool alone) const {
  Target some{target_.backend, target_.platform, {}};
  for (const auto* gpu : gpus) some.devices.push_back(*gpu->device);
  auto& latest = trials.back().series;
  if (latest.devices == some.devices && (latest.trial == trial_kind::gpu_alone) == alone) {
    latest.stopped = {};  // The engine gives up after two failures, and a check after three.
  } else {
    trials.push_back(health_trial(some, criteria_, alone));
    trials.back().series.trial = alone ? trial_kind::gpu_alone : trial_kind::some_gpus;
  }
  return {&trials.back()};
}

}  // namespace gpulife
