#include <algorithm>

#include "features/diff/public.hpp"
#include "features/history/history_view.hpp"
#include "report/cells.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

double seconds_in(const GroupPeriod& period, Column column) {
  const auto found = period.seconds.find(column);
  return found == period.seconds.end() ? 0 : found->second;
}

// Records without a date have no place on the axis.
Curve typical_curve(const GroupPeriods& periods, Column column) {
  Curve curve{.label = title_of(column), .column = column};
  for (const auto& [place, period] : periods) {
    if (period.time > 0 && period.seconds.contains(column))
      curve.points.push_back({period.time, period.seconds.at(column)});
  }
  return curve;
}

std::vector<PlotEvent> driver_changes(const GroupPeriods& periods) {
  std::vector<PlotEvent> changes;
  const DriverVersion* driver = nullptr;
  for (const auto& [place, period] : periods) {
    if (period.driver.library.empty()) continue;
    if (driver != nullptr && is_other_driver(*driver, period.driver))
      changes.push_back({period.time, driver_text(driver_name(period.driver))});
    driver = &period.driver;
  }
  return changes;
}

Curve node_curve(const History& history, const GroupPeriods& periods) {
  Curve curve{.label = history.last_run().node() + ", Total", .alarming = true};
  for (const auto& period : history.periods) {
    const auto seconds = typical_seconds(period.runs, Column::total);
    if (seconds && periods.at(period.place).time > 0)
      curve.points.push_back({periods.at(period.place).time, *seconds});
  }
  if (!curve.points.empty()) curve.points.back().name = history.last_run().node();
  return curve;
}

Plot trend_plot(const GroupTrend& group) {
  constexpr double least_share = 0.03;
  constexpr std::size_t most_nodes = 4;
  const auto& members = group.members;
  const auto subject =
      members.size() == 1 ? members[0]->last_run().node() : counted(members.size(), "node");
  Plot plot{.title = subject + " over time: " + kind_heading(*group.kind),
            .x = {"UTC", Scale::unix_time},
            .y = {"Median", Scale::seconds},
            .curves = {typical_curve(group.periods, Column::total)},
            .events = driver_changes(group.periods)};
  const auto& latest = group.periods.rbegin()->second;
  for (const Column column : all_columns) {
    if (column != Column::total &&
        seconds_in(latest, column) > least_share * seconds_in(latest, Column::total))
      plot.curves.push_back(typical_curve(group.periods, column));
  }

  std::vector<const TrendChange*> slower;
  for (const auto& change : group.changes) {
    if (change.scope != TrendScope::group && members.size() > 1 && change.lasts &&
        change.judgement.verdict == Verdict::slower)
      slower.push_back(&change);
  }
  sort_descending_by(slower, [](auto* each) { return each->judgement.delta(); });
  slower.resize(std::min(slower.size(), most_nodes));
  for (const auto* change : slower)
    plot.curves.push_back(node_curve(*change->members[0], group.periods));
  return plot;
}

void add_period_bars(const GroupTrend& group,
                     std::vector<std::pair<std::string, SeriesSummaries>>& bars) {
  std::map<std::size_t, SeriesSummaries> by_place;
  for (const auto* history : group.members) {
    for (const auto& period : history->periods) {
      if (period.has_times())
        std::ranges::copy(period.runs, std::back_inserter(by_place[period.place]));
    }
  }
  for (auto& [place, runs] : by_place)
    bars.emplace_back(group.periods.at(place).name + ": " + kind_heading(*group.kind), runs);
}

}  // namespace

Document trend_charts(const Trends& trends) {
  constexpr std::size_t most_plots = 8;
  std::vector<const GroupTrend*> groups;
  groups.reserve(trends.groups.size());
  for (const auto& group : trends.groups) groups.push_back(&group);
  std::stable_partition(groups.begin(), groups.end(),
                        [](auto* group) { return !group->changes.empty(); });
  Document charts;
  std::vector<std::pair<std::string, SeriesSummaries>> bars;
  for (const auto* group : groups) {
    if (!trends.choice.is_over_time()) {
      add_period_bars(*group, bars);
    } else if (group->periods.size() > 1 && charts.size() < most_plots) {
      charts.emplace_back(trend_plot(*group));
    }
  }
  if (!bars.empty()) charts.emplace_back(typical_bars(bars));
  return charts;
}

}  // namespace gpulife
