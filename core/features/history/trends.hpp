#pragma once

#include "features/fleet/public.hpp"
#include "features/history/group_trend.hpp"

namespace gpulife {

// The last period in which a series of a node kept failing.
struct FailedPeriod {
  const Period* period = nullptr;
  bool is_last = false;  // The node has no later period.
};

// What `show --by` finds in the histories of one node or of many. It points into the store.
struct Trends {
  PeriodChoice choice;
  Criteria criteria;
  std::vector<History> histories;
  std::vector<GroupTrend> groups;  // By model. They point into `histories`.
  Fleet fleet;                     // As the nodes' latest records show it.
  std::set<std::string> nodes;
  std::size_t periods = 0;
  std::map<std::string, FailedPeriod> failures;  // By node, from the baseline on.
  std::map<std::string, Match> losses;  // The nodes that have lost GPUs since the baseline.

  // Those of all groups, the slower ones first, and then those that cost the most seconds.
  std::vector<const TrendChange*> changes() const;
};

// There are no histories if the records are all of probes.
Trends survey_trends(const RecordSummaries& records, const PeriodChoice& choice,
                     const Criteria& criteria, Strings damage = {});

}  // namespace gpulife
