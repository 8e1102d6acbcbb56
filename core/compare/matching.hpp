#pragma once

#include "compare/node_records.hpp"

namespace gpulife {

// How a node has lost what a series used: its driver no longer starts, its platform has gone, or
// the platform shows fewer devices.
struct Loss {
  const Sample* failure = nullptr;  // Of the driver's start.
  std::optional<int> devices;       // None if the platform has gone.
  int devices_before = 0;
};

// The runs of one series on the old side, and those that they are set against.
struct Match {
  SeriesSummaries old_runs;
  SeriesSummaries new_runs;  // Empty if what the old ones used has gone from the node.
  bool exact = true;
  bool same_work = true;  // Otherwise even the API, device count or condition differs.
  std::optional<Loss> loss;

  // Each run is then one piece of evidence, rather than each sample.
  bool has_several_runs() const { return old_runs.size() > 1 || new_runs.size() > 1; }
};

// All series of two sides, with or without a partner. Each has its runs together.
struct Matching {
  std::vector<Match> matches;  // In the order of the old side.
  std::vector<SeriesSummaries> only_old;
  std::vector<SeriesSummaries> only_new;
};

// Pairs series by their keys, and never by driver or node. What is left is paired where each side
// has a single candidate, but never cold builds with cached ones.
Matching match_series(const Side& old_side, const Side& new_side);

// A table keeps a condition only in the words that gpulife wrote into it. So a record's condition
// is written out in the same way to meet a table's row. Two records are never compared like this.
Condition condition_in_table(Condition condition);

}  // namespace gpulife
