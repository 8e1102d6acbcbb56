#include "features/history/trends.hpp"

#include <algorithm>
#include <cmath>

#include "support/parallel.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// A node belongs with those that are like it now.
std::vector<GroupTrend> peer_groups(const std::vector<History>& histories) {
  std::map<std::tuple<std::string_view, const SeriesKind&, std::string>, GroupTrend> by_kind;
  for (const auto& history : histories) {
    const auto timed = history.since_baseline();
    if (timed.empty()) continue;
    const auto& run = *timed.back()->runs.back();
    auto& group = by_kind[{run.kind->device, *run.kind, special_kind(*run.record)}];
    group.kind = run.kind;
    group.members.push_back(&history);
  }
  std::vector<GroupTrend> groups;
  groups.reserve(by_kind.size());
  for (auto& [kind, group] : by_kind) {
    sort_by(group.members, [](auto* history) { return history->last_run().node(); });
    groups.push_back(std::move(group));
  }
  return groups;
}

// A driver that does not start leaves a series of its own, which has no baseline.
void find_failures(Trends& trends) {
  std::map<std::string, std::size_t> last_place;
  std::size_t first_place = trends.periods;
  for (const auto& history : trends.histories) {
    auto& last = last_place[history.last_run().node()];
    last = std::max(last, history.periods.back().place);
    if (history.baseline_period)
      first_place = std::min(first_place, history.periods[*history.baseline_period].place);
  }
  if (trends.choice.baseline.empty()) first_place = 0;
  for (const auto& history : trends.histories) {
    const auto& node = history.last_run().node();
    for (const auto& period : history.periods) {
      if (period.place < first_place || !latest_run(period.runs).failures.lasting) continue;
      auto& known = trends.failures[node];
      if (known.period == nullptr || known.period->place < period.place)
        known = {&period, period.place == last_place[node]};
    }
  }
}

// A lost GPU ends a series rather than slowing it, so the records are matched as `diff` would.
void find_losses(Trends& trends, const RecordSummaries& records) {
  const auto nodes = by_node(records);
  for (const auto& history : trends.histories) {
    if (!history.baseline_period) continue;
    const auto* before = history.periods[*history.baseline_period].runs[0];
    const auto* latest = latest_records(nodes.at(before->node()))[0];
    if (!before->record->times_node() || latest->start_time <= before->record->start_time) continue;
    for (auto& match : match_series(side_of({before->record}), side_of({latest})).matches) {
      if (match.loss && match.loss->failure == nullptr)
        trends.losses.try_emplace(before->node(), std::move(match));
    }
  }
}

}  // namespace

std::vector<const TrendChange*> Trends::changes() const {
  std::vector<const TrendChange*> all;
  for (const auto& group : groups) {
    for (const auto& change : group.changes) all.push_back(&change);
  }
  sort_descending_by(all, [](const TrendChange* change) {
    return std::tuple(change->judgement.verdict, change->lasts,
                      std::abs(change->judgement.delta()));
  });
  return all;
}

Trends survey_trends(const RecordSummaries& records, const PeriodChoice& choice,
                     const Criteria& criteria, Strings damage) {
  Trends trends{.choice = choice,
                .criteria = criteria,
                .histories = histories_of(records, choice),
                .fleet = survey_fleet(records, {}, std::move(damage))};
  for (const auto& history : trends.histories) {
    trends.nodes.insert(history.last_run().node());
    for (const auto& period : history.periods)
      trends.periods = std::max(trends.periods, period.place + 1);
  }
  trends.groups = peer_groups(trends.histories);
  const auto names = trends.fleet.contents.stale_nodes();
  const std::set<std::string> stale(names.begin(), names.end());
  in_parallel(trends.groups.size(), [&](std::size_t i) {
    judge_trend(trends.groups[i], stale, criteria, trends.groups.size());
  });
  find_failures(trends);
  find_losses(trends, records);
  return trends;
}

}  // namespace gpulife
