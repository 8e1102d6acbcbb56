#include "features/history/group_trend.hpp"

#include <algorithm>
#include <cmath>

#include "features/history/history_tuning.hpp"

namespace gpulife {
namespace {

using Periods = std::vector<const Period*>;

bool was_held(const SeriesSummaries& runs) {
  return std::ranges::any_of(runs, &SeriesSummary::gpu_was_held);
}

// The node's times since its baseline, less its group's trend if there is one.
std::vector<TimelinePoint> node_timeline(const Periods& periods, const Measure& measure,
                                         const GroupPeriods* of_group) {
  std::vector<TimelinePoint> timeline;
  for (const auto* period : periods) {
    const auto seconds = typical_seconds(period->runs, measure);
    const bool is_comparable = !is_shortened_by_other_process(measure) ||
                               was_held(period->runs) == was_held(periods.back()->runs);
    if (period != periods.front() && period != periods.back() && !(seconds && is_comparable))
      continue;
    const double trend = of_group == nullptr ? 0 : of_group->at(period->place).shift(measure);
    timeline.push_back(
        {period->place, period->name, std::log(ratio_of(seconds.value_or(0), 1)) - trend});
  }
  return timeline;
}

class TrendJudge {
 public:
  TrendJudge(GroupTrend& group, const Criteria& criteria, std::size_t groups)
      : group_(group), criteria_(criteria), comparisons_(groups * group.periods.size()) {}

  void judge_alone(const History& history) {
    const auto periods = history.since_baseline();
    const auto verdicts = judge_periods(history, criteria_);
    const auto verdicts_on = [&](const Period* period) -> const PeriodChange& {
      return verdicts[static_cast<std::size_t>(period - history.periods.data())];
    };
    if (periods.size() < 2) return;
    const auto lasting = change_in(*verdicts_on(periods.back()).since_baseline, criteria_);
    if (lasting) add_of_node(*lasting, TrendScope::node_alone, history, periods);
    if (lasting && lasting->judgement.verdict == Verdict::slower) return;
    for (std::size_t i = 1; i < periods.size(); ++i) {
      auto step = change_in(*verdicts_on(periods[i]).step, criteria_);
      if (!step || step->judgement.verdict != Verdict::slower) continue;
      step->lasts = i + 1 == periods.size();
      add_of_node(*step, TrendScope::node_alone, history, {periods[i - 1], periods[i]});
    }
  }

  // `early_members` have been there for about as long as the group.
  void judge_together(const Histories& early_members) {
    criteria_.false_alarm_rate = long_history_false_alarm_rate;
    const auto scatter = scatter_about_trend();
    for (const auto* history : group_.members) judge_against_trend(*history, scatter);
    auto stayed = early_members;
    for (const auto& change : group_.changes) {
      if (change.judgement.changed()) std::erase(stayed, change.members[0]);
    }
    if (stayed.size() < fewest_to_show_scatter) stayed = early_members;
    std::vector<Match> matches;
    for (const auto* history : stayed) {
      const auto periods = history->since_baseline();
      matches.push_back({periods.front()->runs, periods.back()->runs});
    }
    const auto lasting = change_across(std::move(matches));
    if (lasting)
      add_of_group(*lasting, stayed, group_.baseline_place, group_.periods.rbegin()->first);
    if (!lasting || lasting->judgement.verdict != Verdict::slower) judge_steps(stayed);
  }

 private:
  double trend_between(const Period& from, const Period& to, const Measure& measure) const {
    return group_.periods.at(to.place).shift(measure) -
           group_.periods.at(from.place).shift(measure);
  }

  std::map<Measure, Noise> scatter_about_trend() const {
    std::map<Measure, Values> shifts;
    for (const auto* history : group_.members) {
      const auto periods = history->since_baseline();
      if (periods.size() < 2) continue;
      for (const auto& measure : *periods.back()->runs[0]->measures) {
        const auto was = typical_seconds(periods.front()->runs, measure);
        const auto is = typical_seconds(periods.back()->runs, measure);
        if (!was || !is) continue;
        shifts[measure].push_back(std::log(ratio_of(*is, *was)) -
                                  trend_between(*periods.front(), *periods.back(), measure));
      }
    }
    std::map<Measure, Noise> scatter;
    for (const auto& [measure, values] : shifts) {
      if (values.size() >= fewest_to_show_scatter) scatter[measure] = noise_among_peers(values);
    }
    return scatter;
  }

  // The old side is the node as it would be by now, had it followed its group.
  std::optional<TrendChange> departure(const Period& from, const Period& to,
                                       const PeerNoise& noise) const {
    std::vector<SeriesSummary> expected;
    expected.reserve(from.runs.size());
    Match match{.new_runs = to.runs};
    for (const auto* run : from.runs) {
      auto& copy = expected.emplace_back(*run);
      for (std::size_t i = 0; i < copy.levels.size(); ++i) {
        const double shift = trend_between(from, to, copy.measures->at(i));
        copy.levels[i].median *= std::exp(shift);
        copy.levels[i].centre += shift;
      }
      match.old_runs.push_back(&copy);
    }
    auto change = change_in(compare_match(match, criteria_, comparisons_, noise), criteria_);
    if (!change) return change;
    change->peers_ratio = std::exp(trend_between(from, to, change->judgement.measure));
    change->peers_total_ratio = std::exp(trend_between(from, to, Column::total));
    return change;
  }

  void judge_against_trend(const History& history, std::map<Measure, Noise> scatter) {
    auto periods = history.since_baseline();
    if (periods.size() < 2) return;
    // A node that has always been noisier than its peers is allowed its own noise.
    for (const auto& [measure, own] : own_scatter(history)) {
      auto& noise = scatter.try_emplace(measure, own).first->second;
      noise.among_peers = std::max(noise.among_peers, own.among_peers);
    }
    const PeerNoise noise{{periods.back()->runs[0]->kind, std::move(scatter)}};
    auto change = departure(*periods.front(), *periods.back(), noise);
    if (!(change && change->judgement.verdict == Verdict::slower) && periods.size() > 2) {
      const auto step = departure(**(periods.end() - 2), *periods.back(), noise);
      // It must have slowed by itself, and not only beside peers that got faster.
      if (step && step->judgement.verdict == Verdict::slower &&
          step->judgement.new_seconds > criteria_.longest_tolerated(step->own_old_seconds())) {
        change = step;
        periods.erase(periods.begin(), periods.end() - 2);
      }
    }
    if (change) add_of_node(*change, TrendScope::node_in_group, history, periods);
  }

  std::optional<TrendChange> change_across(std::vector<Match> matches) const {
    std::erase_if(matches, [](const Match& match) {
      return was_held(match.old_runs) != was_held(match.new_runs);
    });
    if (matches.size() < 2) return std::nullopt;
    auto comparison = compare_peers(matches, criteria_, comparisons_);
    std::erase_if(comparison.judgements, [](const Judgement& each) {
      const double of_medians = std::log(ratio_of(each.new_seconds, each.old_seconds));
      return each.changed() && of_medians / each.shift.estimate < least_share_in_medians;
    });
    return change_in(comparison, criteria_);
  }

  void judge_steps(const Histories& members) {
    const auto& periods = group_.periods;
    for (auto now = periods.upper_bound(group_.baseline_place); now != periods.end(); ++now) {
      auto matches = steps_into(now->first, members);
      if (share_of(matches.size(), members.size()) < least_share_measured) continue;
      auto step = change_across(std::move(matches));
      if (!step || step->judgement.verdict != Verdict::slower) continue;
      step->lasts = std::next(now) == periods.end();
      add_of_group(*step, members, std::prev(now)->first, now->first);
    }
  }

  void add_of_node(TrendChange change, TrendScope scope, const History& history,
                   const Periods& periods) {
    change.scope = scope;
    change.members = {&history};
    const auto* of_group = scope == TrendScope::node_in_group ? &group_.periods : nullptr;
    find_beginning(change, node_timeline(periods, change.judgement.measure, of_group));
    if (change.judgement.verdict == Verdict::slower) {
      change.devices = devices_behind(*periods.back()->runs.back(), change.judgement.delta(),
                                      periods.front()->runs);
    }
    group_.changes.push_back(std::move(change));
  }

  void add_of_group(TrendChange change, const Histories& members, std::size_t first_place,
                    std::size_t last_place) {
    change.members = members;
    std::vector<TimelinePoint> timeline;
    for (const auto& [place, period] : group_.periods) {
      if (place >= first_place && place <= last_place)
        timeline.push_back({place, period.name, period.shift(change.judgement.measure)});
    }
    find_beginning(change, timeline);
    group_.changes.push_back(std::move(change));
  }

  GroupTrend& group_;
  Criteria criteria_;
  std::size_t comparisons_;  // A report is read again after each period, so each counts as one.
};

}  // namespace

void judge_trend(GroupTrend& group, const std::set<std::string>& stale_nodes,
                 const Criteria& criteria, std::size_t groups) {
  group.periods = group_periods(group.members, stale_nodes);
  const auto first_place = [](const History* history) {
    return history->periods[*history->baseline_period].place;
  };
  group.baseline_place = first_place(std::ranges::min(group.members, {}, first_place));
  const auto span = static_cast<double>(group.periods.rbegin()->first - group.baseline_place);
  const auto latest_start =
      group.baseline_place + static_cast<std::size_t>(latest_share_for_joining * span);
  Histories early_members;
  for (const auto* history : group.members) {
    if (history->since_baseline().size() < 2) continue;
    group.is_judged = true;
    if (first_place(history) <= latest_start && !stale_nodes.contains(history->last_run().node()))
      early_members.push_back(history);
  }
  group.has_trend = early_members.size() >= fewest_to_show_scatter;
  TrendJudge judge(group, criteria, groups);
  if (group.has_trend) return judge.judge_together(early_members);
  for (const auto* history : group.members) judge.judge_alone(*history);
}

}  // namespace gpulife
