#pragma once

#include "features/history/trend_change.hpp"

namespace gpulife {

// What became of the peers in one kind of series. A lone node is a group of one.
struct GroupTrend {
  const SeriesKind* kind = nullptr;
  Histories members;  // Each has a baseline.
  GroupPeriods periods;
  std::size_t baseline_place = 0;  // The place of the earliest of theirs.
  bool is_judged = false;          // Some member has times after its baseline.
  bool has_trend = false;  // They are enough to be judged together, and each against the others.
  std::vector<TrendChange> changes;
};

// Fills in all but the kind and the members. `groups` share one false-alarm rate.
void judge_trend(GroupTrend& group, const std::set<std::string>& stale_nodes,
                 const Criteria& criteria, std::size_t groups);

}  // namespace gpulife
