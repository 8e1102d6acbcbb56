#include "compare/judgement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "stats/student_t.hpp"

namespace gpulife {
namespace {

// The seconds by which the new time is longer, if this is the logarithm of the ratio.
double seconds_at(const Judgement& judgement, double shift) {
  return std::max(judgement.old_seconds, clock_resolution) * std::expm1(shift);
}

// Whether the change as measured is over both the threshold and the least delta.
bool passes_limits(const Judgement& judgement, double threshold, double min_delta) {
  const double shift = judgement.shift.estimate;
  return std::abs(shift) >= std::log1p(threshold) &&
         std::abs(seconds_at(judgement, shift)) >= min_delta;
}

// Says why a time is left open, and how much more evidence would settle it as it now seems.
// `alarm_margin` is how far from 0 its shift must be to be significant, if it passes the limits.
void find_cause(Judgement& judgement, double tolerated_seconds,
                std::optional<double> alarm_margin) {
  const auto& shift = judgement.shift;
  const double margin = std::log(judgement.ratio_bound.value_or(1)) - shift.estimate;
  const double tolerated =
      std::log1p(tolerated_seconds / std::max(judgement.old_seconds, clock_resolution));
  const double room = tolerated - shift.estimate;
  // The error must shrink by this factor.
  double shrink = room > 0 ? margin / room : std::numeric_limits<double>::infinity();
  if (alarm_margin) shrink = std::min(shrink, *alarm_margin / std::abs(shift.estimate));
  const double variance = std::pow(shift.error.value_or(0), 2);
  const double lasting = std::pow(shift.lasting_error, 2);
  const double allowed = variance / (shrink * shrink) - lasting;
  judgement.cause = allowed > 0 ? InconclusiveCause::noise : InconclusiveCause::drift;
  if (allowed > 0)
    judgement.evidence_factor = std::max(least_evidence_factor, (variance - lasting) / allowed);
  if (!alarm_margin && room < share_near_threshold * margin && margin < tolerated)
    judgement.cause = InconclusiveCause::near_threshold;
}

void set_interval(Judgement& judgement, int looks) {
  const auto& shift = judgement.shift;
  const auto margin = [&](double two_sided_rate) {
    return critical_t(two_sided_rate / looks, shift.degrees) * shift.error.value_or(0);
  };
  const double either_way = margin(interval_miss_rate);
  judgement.ratio_low = std::exp(shift.estimate - either_way);
  judgement.ratio_high = std::exp(shift.estimate + either_way);
  judgement.ratio_bound = std::exp(shift.estimate + margin(2 * interval_miss_rate));
}

// The rule of the verdict, as docs/comparing.md states it.
void decide(Judgement& judgement, const Criteria& criteria, double corrections) {
  const auto& shift = judgement.shift;
  if (!shift.error) {
    judgement.cause = InconclusiveCause::single_sample;
    return;
  }
  set_interval(judgement, criteria.looks);
  const double own = judgement.old_seconds;
  const double whole = judgement.whole_seconds;
  const double threshold = judgement.own_threshold.value_or(criteria.threshold);
  const double min_delta = std::max(criteria.min_delta, judgement.own_min_delta);
  const bool is_large = passes_limits(judgement, threshold, min_delta);
  if (is_large && judgement.adjusted_p_value.value_or(1) < criteria.false_alarm_rate) {
    judgement.verdict = shift.estimate > 0 ? Verdict::slower : Verdict::faster;
    return;
  }
  judgement.noticeable_seconds = std::max({noticeable_share_of_threshold * threshold * own,
                                           noticeable_share_of_start * whole, min_delta});
  const bool seems_slower = seconds_at(judgement, shift.estimate) > judgement.noticeable_seconds;
  // A looser threshold for one time does not make a larger part of the start negligible.
  const double of_whole = seems_slower ? 0 : std::min(threshold, criteria.threshold) * whole;
  const double tolerated = std::max({of_whole, threshold * own, min_delta});
  if (judgement.bound() <= tolerated) {
    judgement.verdict = Verdict::same;
    judgement.too_small_to_matter =
        judgement.ratio_high > 1 + threshold ||
        (judgement.ratio_low < 1 / (1 + threshold) && !judgement.may_be_faster());
    return;
  }
  const double needed_t = critical_t(criteria.false_alarm_rate / corrections, shift.degrees);
  find_cause(judgement, tolerated,
             is_large ? std::optional(needed_t * *shift.error) : std::nullopt);
}

// A first build includes the work of its cached columns, so it repeats any change in those.
double change_beyond_cached(const Judgement& first_build, const Judgements& judgements) {
  double seconds = first_build.delta();
  for (const Column column : FirstBuild::columns) {
    if (const auto* cached = judgement_of(judgements, column)) seconds -= cached->delta();
  }
  return first_build.delta() > 0 ? seconds : -seconds;
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  constexpr std::array names{"same", "inconclusive", "faster", "slower"};
  return names.at(static_cast<std::size_t>(verdict));
}

Criteria Criteria::for_series(const SeriesKey& key) const {
  auto criteria = *this;
  if (is_probe(key.condition)) criteria.min_delta = probe_min_delta;
  criteria.total_is_start = key.condition.workload == Condition().workload;
  return criteria;
}

double Criteria::longest_tolerated(double seconds) const {
  return seconds + std::max(seconds * threshold, min_delta);
}

double Judgement::bound() const {
  if (!ratio_bound || !is_comparable()) return std::numeric_limits<double>::infinity();
  return std::max(0.0, seconds_at(*this, std::log(*ratio_bound)));
}

bool Judgement::seems_faster() const {
  return verdict == Verdict::same && -delta() > noticeable_seconds;
}

bool Judgement::may_be_faster() const {
  return verdict == Verdict::same && old_seconds * (1 - ratio_low.value_or(1)) > noticeable_seconds;
}

Judgements judge(Judgements measures, const Criteria& criteria, std::size_t series_compared) {
  std::vector<Judgement*> tested;
  Values p_values;
  for (auto& judgement : measures) {
    const auto& shift = judgement.shift;
    judgement.ratio = std::exp(shift.estimate);
    if (!shift.error) continue;
    judgement.p_value = two_sided_p(shift.estimate / *shift.error, shift.degrees);
    // What is shorter than --min-delta on both sides cannot raise an alarm, so it costs no power.
    if (std::max(judgement.old_seconds, judgement.new_seconds) < criteria.min_delta) continue;
    tested.push_back(&judgement);
    p_values.push_back(*judgement.p_value);
  }
  const double repeats = static_cast<double>(series_compared) * criteria.looks;
  const auto adjusted = holm_adjusted(p_values);
  for (std::size_t i = 0; i < tested.size(); ++i)
    tested[i]->adjusted_p_value = std::min(1.0, adjusted[i] * repeats);
  const double corrections = repeats * static_cast<double>(std::max<std::size_t>(1, tested.size()));
  const auto* total = criteria.total_is_start ? judgement_of(measures, Column::total) : nullptr;
  for (auto& judgement : measures) {
    if (judgement.whole_seconds == 0 && total != nullptr)
      judgement.whole_seconds = total->old_seconds;
    decide(judgement, criteria, corrections);
  }
  return measures;
}

const Judgement* judgement_of(const Judgements& judgements, const Measure& measure) {
  const auto found = std::ranges::find(judgements, measure, &Judgement::measure);
  return found == judgements.end() ? nullptr : &*found;
}

const Judgement* largest_change(const Judgements& judgements, Verdict verdict) {
  const Judgement* largest = nullptr;
  double in_setup = 0;
  double in_total = 0;
  const auto consider = [&](const Judgement* each, double explained) {
    if (each == nullptr || each->verdict != verdict ||
        std::abs(each->delta()) < least_ratio_to_parts * explained)
      return;
    if (largest == nullptr || std::abs(each->delta()) > std::abs(largest->delta())) largest = each;
    in_total += std::abs(each->delta());
    const auto* step = std::get_if<Step>(&each->measure);
    if (step != nullptr && column_of(*step) == Column::setup) in_setup += std::abs(each->delta());
  };
  for (const auto& judgement : judgements) {
    const auto& measure = judgement.measure;
    if (!is_sum(measure) && !is_start_part(measure) && !is_first_build(measure))
      consider(&judgement, 0);
  }
  consider(judgement_of(judgements, Column::setup), in_setup);
  const double in_driver = in_total;
  for (const auto& judgement : judgements) {
    if (!is_sum(judgement.measure) && is_start_part(judgement.measure))
      consider(&judgement, share_explained_by_column * in_driver);
  }
  // From the end, so that the account's kinds come before the whole time to ready.
  std::for_each(judgements.rbegin(), judgements.rend(), [&](const Judgement& each) {
    if (is_sum(each.measure) && std::holds_alternative<StartMeasure>(each.measure))
      consider(&each, in_total);
  });
  consider(judgement_of(judgements, Column::total), in_total);
  const auto* first_build = judgement_of(judgements, FirstBuild{});
  if (first_build == nullptr || first_build->verdict != verdict) return largest;
  return largest == nullptr ||
                 change_beyond_cached(*first_build, judgements) > std::abs(largest->delta())
             ? first_build
             : largest;
}

}  // namespace gpulife
