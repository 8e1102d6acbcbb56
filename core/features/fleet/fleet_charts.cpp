#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "features/diff/public.hpp"
#include "features/fleet/fleet_view.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// Where most of the slow nodes stand out; of equals, the sum.
Measure plotted_measure(const Group& group) {
  std::map<Measure, std::size_t> counts;
  for (const auto& outlier : group.slow) {
    for (const auto& measure : outlier.measures) ++counts[measure];
  }
  const auto weight = [&](const auto& each) {
    return std::pair(counts[each.first], each.second.seconds);
  };
  return std::ranges::max_element(group.typical, {}, weight)->first;
}

// The points over their rank, the odd ones apart and the highest of those named.
std::vector<Curve> ranked_curves(std::vector<Point> points, const Strings& odd) {
  constexpr std::size_t most_named = 12;
  const std::set<std::string> is_odd(odd.begin(), odd.end());
  sort_by(points, &Point::y);
  std::vector<Curve> curves{{.label = "nodes", .joined = false},
                            {.label = "slow", .joined = false, .alarming = true}};
  double rank = 0;
  for (auto& point : points) {
    point.x = ++rank;
    if (!is_odd.contains(point.name)) point.name.clear();
    curves[point.name.empty() ? 0 : 1].points.push_back(std::move(point));
  }
  auto& named = curves[1].points;
  for (std::size_t i = 0; i + most_named < named.size(); ++i) named[i].name.clear();

  return curves;
}

Plot distribution_plot(const Group& group) {
  const auto measure = plotted_measure(group);
  std::vector<Point> points;
  for (const auto& member : group.members) {
    if (const auto* level = member->level(measure))
      points.push_back({.y = level->median, .name = member->node()});
  }
  Strings slow;
  for (const auto& outlier : group.slow) slow.push_back(outlier.node());
  const auto [quickest, slowest] = std::ranges::minmax(points, {}, &Point::y);
  return {.title = fmt::format("{} of {}: {}", title_of(measure), counted(points.size(), "node"),
                               kind_heading(*group.kind)),
          .x = {"Nodes, from quickest to slowest"},
          .y = {title_of(measure), Scale::seconds, quickest.y > 0 && slowest.y > 20 * quickest.y},
          .curves = ranked_curves(std::move(points), slow)};
}

BarChart slow_node_bars(const Group& group) {
  constexpr std::size_t most_bars = 8;
  BarChart chart{.title = "The slowest nodes: " + kind_heading(*group.kind), .bars = {{"typical"}}};
  const auto shown = std::min(most_bars, group.slow.size());
  for (std::size_t i = 0; i < shown; ++i) chart.bars.push_back({group.slow[i].node()});
  for (const Column column : all_columns) {
    if (column == Column::total || !group.typical.contains(column)) continue;
    chart.parts.push_back(title_of(column));
    chart.columns.push_back(column);
    chart.bars[0].seconds.push_back(group.typical.at(column).seconds);
    for (std::size_t i = 0; i < shown; ++i) {
      const auto* level = group.slow[i].runs[0]->level(column);
      chart.bars[i + 1].seconds.push_back(level == nullptr ? 0 : level->median);
    }
  }
  return chart;
}

}  // namespace

Document fleet_charts(const Fleet& fleet) {
  constexpr std::size_t most_groups = 4;
  std::vector<const Group*> groups;
  for (const auto& group : fleet.groups) {
    if (group.members.size() > 1) groups.push_back(&group);
  }
  std::stable_partition(groups.begin(), groups.end(),
                        [](const Group* group) { return !group->slow.empty(); });
  groups.resize(std::min(groups.size(), most_groups));
  Document charts;
  for (const auto* group : groups) {
    charts.emplace_back(distribution_plot(*group));
    if (!group->slow.empty()) charts.emplace_back(slow_node_bars(*group));
  }
  return charts;
}

}  // namespace gpulife
