#include "compare/paired_sampling.hpp"

#include <algorithm>
#include <utility>

#include "compare/baseline_stopping.hpp"
#include "compare/first_build_sampling.hpp"
#include "measure/budget.hpp"

namespace gpulife {
namespace {

bool gave_up(const Series& series) {
  return series.stopped == stop_reason::failure || series.stopped == stop_reason::skipped;
}

double cost_of_round(const Trials& trials) {
  double cost = 0;
  for (const auto& trial : trials) cost += trial.finished() ? 0 : trial.expected_cost();
  return cost;
}

// Whether more pairs could no longer alter the headline. A gain that shows is worth proving too.
bool answer_is_clear(const Judgements& judgements, PairQuestion question) {
  const auto is_open = [&](const Judgement& each) {
    return !is_first_build(each.measure) &&
           (each.verdict == Verdict::inconclusive ||
            (question == PairQuestion::any_change ? each.may_be_faster() : each.seems_faster()));
  };
  const auto* total = judgement_of(judgements, Column::total);
  const bool is_slower = std::ranges::count(judgements, Verdict::slower, &Judgement::verdict) > 0;
  // Where the question is a slowdown, a shorter Total must not hide that one step is slower.
  return is_slower || std::ranges::none_of(judgements, is_open) ||
         (question == PairQuestion::any_change && total != nullptr && total->changed());
}

bool names_part(const Judgements& judgements) {
  return std::ranges::any_of(judgements, [](const Judgement& each) {
    return is_start_part(each.measure) && !std::get<StartMeasure>(each.measure).name.empty() &&
           each.changed();
  });
}

}  // namespace

PairSchedule ab_schedule(const SamplingLimits& limits) {
  if (limits.runs) {
    return {{static_cast<std::size_t>(*limits.runs)}, limits.budget.value_or(unlimited)};
  }
  PairSchedule schedule{.budget = limits.budget.value_or(usual_paired_budget),
                        .question = PairQuestion::slower,
                        .looks_counted = paired_looks_counted};
  for (auto pairs = first_paired_look; pairs < last_paired_look;
       pairs += std::max<std::size_t>(1, pairs / pairs_per_gap_between_looks))
    schedule.looks.push_back(pairs);
  schedule.looks.push_back(last_paired_look);
  return schedule;
}

PairedSampling::PairedSampling(const Trials& trials, Criteria criteria, PairSchedule schedule)
    : criteria_(criteria),
      schedule_(std::move(schedule)),
      pairs_(static_cast<std::size_t>(std::ranges::count_if(
          trials, [](const Trial& trial) { return trial.series.paired_with.has_value(); }))) {
  // When the budget ends the sampling, that look takes the place of the next one.
  criteria_.looks = schedule_.looks_counted.value_or(static_cast<int>(schedule_.looks.size()));
}

double PairedSampling::seconds_available(const Trials& trials) const {
  double spent = seconds_on_first_build_pairs(trials, schedule_);
  for (const auto& trial : trials) spent += trial.seconds_spent();
  return Budget(schedule_.budget).left(spent);
}

StopReason PairedSampling::reason_to_stop(const Series& baseline, const Series& series) const {
  const auto rounds = static_cast<std::size_t>(series.samples.back().round);
  if (std::ranges::count(schedule_.looks, rounds) > 0) {
    const auto judgements = judge_pairs(baseline, series, criteria_, pairs_);
    if (schedule_.question == PairQuestion::which_part
            ? names_part(judgements)
            : answer_is_clear(judgements, schedule_.question))
      return stop_reason::clear;
  }
  return rounds >= schedule_.looks.back() ? stop_reason::runs : StopReason();
}

Round PairedSampling::next_round(Trials& trials, double /*now*/) {
  const bool affordable =
      (1 + schedule_.rounds_kept) * cost_of_round(trials) <= seconds_available(trials);
  // Even a trial whose partner fails needs one sample, to show that it works.
  const auto is_open = [](const Trial& trial) {
    return !trial.finished() && counted_samples(trial.series) > 0;
  };
  const auto baseline_reasons =
      reasons_to_stop_baselines(trials, [&](Trial& trial, const Trial& baseline) {
        auto& series = trial.series;
        if (is_open(trial) && gave_up(baseline.series)) series.stopped = stop_reason::unpaired;
        if (is_open(trial) && is_open(baseline)) {
          series.stopped = reason_to_stop(baseline.series, series);
          if (!trial.finished() && !affordable) series.stopped = stop_reason::budget;
        }
        return gave_up(series) ? std::nullopt : std::optional(series.stopped);
      });
  for (std::size_t i = 0; i < trials.size(); ++i) {
    if (is_open(trials[i]) && !trials[i].series.paired_with)
      trials[i].series.stopped = baseline_reasons[i];
  }
  auto round = unfinished(trials);
  for (auto* cold : next_first_build_pairs(trials, criteria_, schedule_, pairs_))
    round.push_back(cold);
  return round;
}

std::optional<double> PairedSampling::seconds_left(const Trials& trials, double /*now*/) {
  const auto going = std::ranges::find(trials, false, &Trial::finished);
  if (going == trials.end() || going->sample_costs.empty()) return {};
  const double rounds = static_cast<double>(schedule_.looks.back() + 1) -
                        static_cast<double>(going->sample_costs.size());
  return std::max(0.0, std::min(rounds * cost_of_round(trials), seconds_available(trials)));
}

}  // namespace gpulife
