#include "compare/first_build_sampling.hpp"

#include <algorithm>
#include <cmath>

#include "compare/baseline_stopping.hpp"

namespace gpulife {
namespace {

bool awaits_first_build(const Trial& trial) {
  return !trial.first_build.empty() && !trial.first_build[0].finished();
}

bool has_cached_sample(const Trial& trial) {
  return std::ranges::any_of(trial.series.samples, &Sample::ok);
}

double seconds_on_first_builds(const Trials& trials) {
  double seconds = 0;
  for (const auto& trial : trials) {
    for (const auto& cold : trial.first_build) seconds += cold.seconds_spent();
  }
  return seconds;
}

// The cost of the first one includes the primer, and so says little about the next.
double cost_of_next_first_build(const Trial& trial) {
  const auto& samples = trial.first_build[0].series.samples;
  if (samples.empty()) return 2 * trial.expected_cost();
  return seconds_of(samples.back(), Column::total).value_or(trial.expected_cost());
}

// Where the cached samples do not work, a first build would only fail or hang once more.
StopReason obstacle_to_first_build(const Trial& trial) {
  const auto& samples = trial.first_build[0].series.samples;
  const auto stopped = trial.series.stopped;
  if (!samples.empty() && samples.back().status == status::absent)
    return stop_reason::no_private_cache;
  if (stopped == stop_reason::interrupted) return stopped;
  const bool works = stopped != stop_reason::failure && stopped != stop_reason::skipped &&
                     (has_cached_sample(trial) || !trial.finished());
  return works ? StopReason() : stop_reason::skipped;
}

bool first_build_is_precise(const Series& series) {
  const auto level = level_of(values_of(series, FirstBuild{}));
  const double error = level.median * scatter_of(level) / std::sqrt(level.samples);
  return error <= stable_median_share * first_start_seconds(series);
}

// Few pairs are judged by a noise that is assumed, and large. Those looks need no correction.
bool is_first_build_look(std::size_t pairs, const PairSchedule& schedule) {
  return (pairs >= least_first_builds && pairs < fewest_pairs_without_floor) ||
         std::ranges::count(schedule.looks, pairs) > 0;
}

bool first_build_is_settled(const Judgements& judgements) {
  const auto* judgement = judgement_of(judgements, FirstBuild{});
  return judgement != nullptr && judgement->verdict != Verdict::inconclusive &&
         !judgement->seems_faster();
}

// Even one whose partner has ended needs a sample, and one that has failed gets its second chance.
bool may_end_first_build(const Trial& trial) {
  return awaits_first_build(trial) && !trial.first_build[0].series.samples.empty() &&
         trial.first_build[0].series.samples.back().ok();
}

// Returns the cost of a round of those that are left.
double stop_first_builds_that_cannot_run(Trials& trials) {
  double cost = 0;
  for (auto& trial : trials) {
    if (awaits_first_build(trial))
      trial.first_build[0].series.stopped = obstacle_to_first_build(trial);
    if (awaits_first_build(trial)) cost += cost_of_next_first_build(trial);
  }
  return cost;
}

}  // namespace

SamplingLimits limits_before_first_builds(const Trials& trials, SamplingLimits limits) {
  if (limits.budget && std::ranges::any_of(trials, awaits_first_build))
    *limits.budget -= Budget(*limits.budget).share(first_build_shares).seconds();
  return limits;
}

StopReason FirstBuildSampling::reason_to_stop(const Trial& trial, double seconds_left) const {
  if (const auto obstacle = obstacle_to_first_build(trial); !obstacle.empty()) return obstacle;
  const auto& cold = trial.first_build[0];
  const double cost = cost_of_next_first_build(trial);
  if (cold.series.samples.empty()) return cost > seconds_left ? stop_reason::budget : StopReason();
  if (!may_end_first_build(trial)) return {};
  const auto count = counted_samples(cold.series);
  const auto most = limits_.runs ? static_cast<std::size_t>(*limits_.runs) : least_samples;
  if (!limits_.is_saved || count >= most) return stop_reason::runs;
  const bool is_precise = first_build_is_precise(series_of(trial));
  if (is_precise && count >= least_first_builds) return stop_reason::stable;
  const bool may_take_longer = !is_precise && (limits_.runs || limits_.budget);
  const bool has_time =
      may_take_longer || Budget(usual_first_build_seconds).allows(cost, cold.seconds_spent());
  return has_time && cost <= seconds_left ? StopReason() : stop_reason::budget;
}

Round FirstBuildSampling::next_round(Trials& trials, double /*now*/) {
  double spent = seconds_on_first_builds(trials);
  for (const auto& trial : trials) spent += trial.seconds_spent();
  double left = Budget(limits_.budget.value_or(unlimited)).left(spent);
  Round round;
  for (auto& trial : trials) {
    if (!awaits_first_build(trial)) continue;
    auto& cold = trial.first_build[0];
    cold.series.stopped = reason_to_stop(trial, left);
    if (cold.finished()) continue;
    left -= cost_of_next_first_build(trial);
    round.push_back(&cold);
  }
  return round;
}

double seconds_on_first_build_pairs(const Trials& trials, const PairSchedule& schedule) {
  return std::min(seconds_on_first_builds(trials), schedule.budget / first_build_pair_shares);
}

Round next_first_build_pairs(Trials& trials, const Criteria& criteria, const PairSchedule& schedule,
                             std::size_t series_compared) {
  const double cost = stop_first_builds_that_cannot_run(trials);
  const bool affordable = Budget(schedule.budget)
                              .share(first_build_pair_shares)
                              .allows(cost, seconds_on_first_builds(trials));
  const auto reason_to_stop = [&](const Trial& baseline, const Trial& trial) {
    if (!awaits_first_build(baseline)) return stop_reason::unpaired;
    const auto pairs = trial.first_build[0].series.samples.size();
    if (is_first_build_look(pairs, schedule) &&
        first_build_is_settled(
            judge_pairs(series_of(baseline), series_of(trial), criteria, series_compared)))
      return stop_reason::clear;
    if (pairs >= schedule.looks.back()) return stop_reason::runs;
    return affordable ? StopReason() : stop_reason::budget;
  };
  const auto baseline_reasons = reasons_to_stop_baselines(
      trials, [&](Trial& trial, const Trial& baseline) -> std::optional<StopReason> {
        if (!awaits_first_build(trial)) return std::nullopt;
        auto& stopped = trial.first_build[0].series.stopped;
        if (may_end_first_build(trial)) stopped = reason_to_stop(baseline, trial);
        return stopped;
      });
  Round round;
  for (std::size_t i = 0; i < trials.size(); ++i) {
    auto& trial = trials[i];
    if (may_end_first_build(trial) && !trial.series.paired_with)
      trial.first_build[0].series.stopped = baseline_reasons[i];
    if (awaits_first_build(trial) && has_cached_sample(trial))
      round.push_back(trial.first_build.data());
  }
  return round;
}

}  // namespace gpulife
