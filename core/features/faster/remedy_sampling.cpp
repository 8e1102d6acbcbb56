#include "features/faster/remedy_sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "features/faster/faster_tuning.hpp"

namespace gpulife {
namespace {

// A warm-up is round 0, so a trial that awaits one is at -1.
int latest_round(const Trial& trial) {
  if (!trial.series.samples.empty()) return trial.series.samples.back().round;
  return trial.warms_up ? -1 : 0;
}

// A trial has the remedies of those below it, so it shares their failures.
bool cannot_go_on(const Trials& trials, std::size_t position) {
  for (; position > 0; position = trials[position].series.paired_with.value_or(0)) {
    if (failed_samples(trials[position].series) > 0) return true;
  }
  return trials[0].series.stopped == stop_reason::failure;
}

// Results that differ need more plain runs, which show what varies by itself.
bool can_stand_for(const Sample& first, const Trial& plain, const Trial& with) {
  if (counted_samples(plain.series) != 1 || counted_samples(with.series) != 1) return false;
  const double seconds = plain.series.samples.back().total_seconds.value_or(0);
  const double gain = seconds - with.series.samples.back().total_seconds.value_or(seconds);
  return gain >= faster_tuning::large_gain_share * seconds &&
         std::abs(first.total_seconds.value_or(0) - seconds) <=
             faster_tuning::first_run_share_of_gain * gain &&
         plain.results.difference(with.results).empty();
}

// A gain must also show with the later plain run in the place of the first, and be about as large.
void confirm_without_first_run(std::vector<RemedyVerdict>& verdicts,
                               std::span<const ProgramRemedy> remedies, Series without,
                               const Series& with) {
  without.samples[0] = without.samples[1];
  without.samples[0].round = 1;
  const auto warm = judge_remedies(remedies, without, with);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    auto& outcome = verdicts[i].outcome;
    const auto& other = warm[i].outcome;
    if (outcome.result != remedy_result::helps) continue;
    outcome.run_is_faster &= other.run_is_faster;
    outcome.run_slower_by_at_most =
        std::max(outcome.run_slower_by_at_most, other.run_slower_by_at_most);
    const double most =
        (1 + faster_tuning::first_run_share_of_gain / 2) * other.part_saves.value_or(0);
    if (other.result != remedy_result::helps || outcome.part_saves > most) verdicts[i] = warm[i];
  }
}

}  // namespace

// Asked when the first round is whole. The pairs stay in the order of their runs.
void RemedySampling::consider_first_run(Trials& trials) {
  const auto first = std::exchange(first_run_, std::nullopt);
  auto& plain = trials[0];
  const auto allows_it = [&](const Trial& with) {
    return with.series.paired_with != 0U || can_stand_for(first->series.samples[0], plain, with);
  };
  if (!first || !std::ranges::all_of(trials, allows_it)) return;
  plain.series.samples.back().round = 2;
  plain.series.samples.insert(plain.series.samples.begin(), first->series.samples[0]);
  plain.sample_costs.insert(plain.sample_costs.begin(), first->sample_costs[0]);
  first_run_counts_ = true;
}

std::vector<RemedyVerdict> RemedySampling::verdicts_of(const Trials& trials,
                                                       std::size_t batch) const {
  const auto& with = trials[batch + 1].series;
  const auto below = with.paired_with.value_or(0);
  const auto& remedies = batches_[batch].remedies;
  auto verdicts = judge_remedies(remedies, trials[below].series, with);
  if (first_run_counts_ && below == 0)
    confirm_without_first_run(verdicts, remedies, trials[0].series, with);
  return verdicts;
}

void RemedySampling::close(const Trials& trials, std::size_t batch) {
  batches_[batch].verdicts = verdicts_of(trials, batch);
  batches_[batch].last_round = latest_round(trials[batch + 1]);
}

void RemedySampling::close_all(const Trials& trials) {
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    if (is_open(batch)) close(trials, batch);
  }
}

Round RemedySampling::needed_trials(Trials& trials) const {
  Round needed;
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    if (!is_open(batch)) continue;
    auto* without = &trials[trials[batch + 1].series.paired_with.value_or(0)];
    if (std::ranges::count(needed, without) == 0) needed.push_back(without);
    needed.push_back(&trials[batch + 1]);
  }
  return needed;
}

// Asked when a round is whole. `cost` is that of the next one.
bool RemedySampling::is_done(const Trials& trials, std::size_t batch, double cost,
                             double now) const {
  const auto pairs = static_cast<std::size_t>(latest_round(trials[batch + 1]));
  if (pairs < faster_tuning::looks[0]) return false;
  if (pairs >= faster_tuning::looks.back() || !time_.most.allows(cost, now)) return true;
  const bool is_look =
      std::ranges::count(faster_tuning::looks, pairs) > 0 &&
      (pairs >= faster_tuning::pairs_to_give_up ||
       2 * static_cast<double>(pairs) * run_seconds_ >= faster_tuning::least_seconds_to_look);
  const bool has_time = time_.share.allows(cost, now);
  if (!is_look && has_time) return false;
  const auto verdicts = verdicts_of(trials, batch);
  return (is_look && std::ranges::all_of(verdicts, &RemedyVerdict::is_settled)) ||
         (!has_time && std::ranges::none_of(verdicts, [&](const RemedyVerdict& verdict) {
           return verdict.is_promising || (verdict.is_settled && !is_look);
         }));
}

Round RemedySampling::next_round(Trials& trials, double now) {
  const auto round_of = [](const Trial* trial) { return latest_round(*trial); };
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    if (is_open(batch) && cannot_go_on(trials, batch + 1)) close(trials, batch);
  }
  if (latest_round(trials[0]) > 0) consider_first_run(trials);
  auto round = needed_trials(trials);
  if (std::ranges::all_of(round,
                          [&](auto* each) { return round_of(each) == round_of(round[0]); })) {
    double cost = 0;
    for (const auto* trial : round) cost += trial->expected_cost();
    for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
      if (is_open(batch) && is_done(trials, batch, cost, now)) close(trials, batch);
    }
    round = needed_trials(trials);
  }
  if (round.empty()) return round;
  const int lowest = round_of(std::ranges::min(round, {}, round_of));
  std::erase_if(round, [&](const Trial* trial) { return round_of(trial) > lowest; });
  // With the plain run last, no drift of the machine can favour both pairs.
  if (first_run_ && round.size() > 1) std::erase(round, trials.data());
  return round;
}

std::optional<double> RemedySampling::seconds_left(const Trials& trials, double now) {
  const auto done = static_cast<double>(std::max(0, latest_round(trials.back())));
  const double rounds = std::max(faster_tuning::usual_pairs - done, 1 + done / 2);
  const double seconds = rounds * static_cast<double>(trials.size()) * run_seconds_;
  return std::max(0.0, std::min(time_.most.left(now), seconds + time_.seconds_after));
}

}  // namespace gpulife
