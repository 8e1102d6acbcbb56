#pragma once

#include <cmath>

#include "compare/peers.hpp"
#include "features/fleet/fleet_tuning.hpp"

namespace gpulife {

// How long one measure usually takes among peers. Outliers are judged against it.
struct Typical {
  double seconds = 0;  // The lower median of the nodes' medians, so of two peers the quicker.
  double lower_quartile = 0;
  double upper_quartile = 0;
  double least_ratio = outlier_margin.ratio;  // Raised where like nodes differ much.

  // Whether the peers differ so much, in a time that matters, that a slow node may go unnoticed.
  bool hides_slow_nodes() const {
    return least_ratio > ratio_that_must_be_found && upper_quartile > outlier_margin.seconds;
  }
};

// A node that is much slower or much faster than its peers. The old time is the typical one. The
// measure is where it differs most: a step if possible, rather than Setup or Total.
struct Outlier : Change {
  std::vector<Measure> measures;  // All in which it stands out.

  double difference() const { return std::abs(judgement.new_seconds - judgement.old_seconds); }
};

// The peers in one kind of series: a run of each node that has times for it.
struct Group {
  const SeriesKind* kind = nullptr;
  SeriesSummaries members;
  std::map<Measure, Typical> typical;
  std::vector<Outlier> slow;  // The worst first.
  std::vector<Outlier> fast;
};

// Fills in the typical times and the outliers.
void judge_group(Group& group);

}  // namespace gpulife
