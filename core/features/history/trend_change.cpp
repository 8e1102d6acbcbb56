#include "features/history/trend_change.hpp"

#include <algorithm>

#include "compare/drivers.hpp"
#include "features/history/history_tuning.hpp"
#include "stats/onset.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// One noisy step often strays, so only the whole counts here.
const Judgement* unproved_slowdown(const Judgements& judgements, const Criteria& criteria) {
  const auto* whole = judgement_of(judgements, Column::total);
  if (whole == nullptr) whole = largest_change(judgements, Verdict::inconclusive);
  const bool is_open = whole != nullptr && whole->verdict == Verdict::inconclusive &&
                       whole->new_seconds > criteria.longest_tolerated(whole->old_seconds);
  return is_open ? whole : nullptr;
}

std::set<FactKey> often_changing_facts(const History& history) {
  std::map<FactKey, std::size_t> counts;
  const auto& periods = history.periods;
  for (std::size_t at = 1; at < periods.size(); ++at) {
    for (const auto& difference : differences_in({{periods[at - 1].runs, periods[at].runs}}))
      ++counts[difference.key];
  }
  const auto often = std::max(fewest_changes_of_ignored_fact,
                              static_cast<std::size_t>(share_of_periods_of_ignored_fact *
                                                       static_cast<double>(periods.size())));
  std::set<FactKey> keys;
  for (const auto& [key, count] : counts) {
    if (history.is_over_time && !is_driver_version(key, history.last_run()) && count >= often)
      keys.insert(key);
  }
  return keys;
}

// A driver's period pools many weeks, so a creep or a later jump also shows as a change of driver.
// The last run before the update and the first after it tell them apart.
bool came_apart_from_update(const std::vector<Match>& steps, const Measure& measure) {
  Values shares;
  for (const auto& step : steps) {
    const auto* last = step.old_runs.back();
    const auto* first = step.new_runs.front();
    const auto was = typical_seconds({last}, measure);
    const auto is = typical_seconds({first}, measure);
    if (!was || !is || !is_other_driver(driver_of(*last), driver_of(*first)) ||
        last->record->start_time >= first->record->start_time ||
        std::max(step.old_runs.size(), step.new_runs.size()) < fewest_runs_to_date_change)
      continue;
    const double whole = typical_seconds(step.new_runs, measure).value_or(*is) -
                         typical_seconds(step.old_runs, measure).value_or(*was);
    if (whole != 0) shares.push_back((*is - *was) / whole);
  }
  return 2 * shares.size() > steps.size() && median(std::move(shares)) < least_share_at_update;
}

}  // namespace

Strings TrendChange::nodes() const {
  Strings names;
  for (const auto* history : members) names.push_back(history->last_run().node());
  return names;
}

std::optional<TrendChange> change_in(const SeriesComparison& comparison, const Criteria& criteria) {
  const auto& judgements = comparison.judgements;
  const auto* largest = largest_change(judgements, Verdict::slower);
  if (largest == nullptr) largest = largest_change(judgements, Verdict::faster);
  if (largest == nullptr) largest = unproved_slowdown(judgements, criteria);
  if (largest == nullptr) return std::nullopt;
  TrendChange change{comparison.change(*largest)};
  if (const auto* total = judgement_of(judgements, Column::total)) change.total = *total;
  return change;
}

void find_beginning(TrendChange& change, const std::vector<TimelinePoint>& timeline) {
  Values levels;
  for (const auto& point : timeline) levels.push_back(point.level);
  const auto [first, sudden] = onset_in(std::move(levels));
  change.from = timeline.front().name;
  change.to = timeline.back().name;
  change.began = timeline[first].name;
  change.apart_from_update =
      !change.members[0]->is_over_time &&
      came_apart_from_update(steps_into(timeline[first].place, change.members),
                             change.judgement.measure);
  change.sudden = sudden && !change.apart_from_update;
  const std::size_t margin = sudden ? 0 : periods_around_creep;
  const auto end = std::min(first + margin + 1, timeline.size());
  const auto ignored = often_changing_facts(*change.members[0]);
  for (auto at = std::max(first, margin + 1) - margin; at < end; ++at) {
    for (auto& fact : fact_changes(steps_into(timeline[at].place, change.members))) {
      if (share_of(fact.nodes.size(), change.members.size()) >= least_share_with_changed_fact &&
          !ignored.contains(fact.difference.key))
        change.facts.push_back({timeline[at].name, std::move(fact)});
    }
  }
  sort_descending_by(change.facts, [&](const DatedFact& fact) {
    return likelihood_of(fact.change.difference.key, change.members[0]->last_run(),
                         change.judgement.measure);
  });
}

std::vector<Match> steps_into(std::size_t place, const Histories& histories) {
  std::vector<Match> matches;
  for (const auto* history : histories) {
    const auto& periods = history->periods;
    const auto now = std::ranges::find(periods.rbegin(), periods.rend(), place, &Period::place);
    if (now == periods.rend() || !now->has_times()) continue;
    const auto before = std::ranges::find_if(now + 1, periods.rend(), &Period::has_times);
    if (before != periods.rend()) matches.push_back({before->runs, now->runs});
  }
  return matches;
}

}  // namespace gpulife
