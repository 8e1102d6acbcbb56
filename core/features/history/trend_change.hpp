#pragma once

#include "features/history/group_periods.hpp"

namespace gpulife {

// Whose time changed. A node with enough peers is judged against their trend, and others alone.
enum class TrendScope { group, node_in_group, node_alone };

// A fact that changed, and the first period that has its new value.
struct DatedFact {
  std::string period;
  FactChange change;
};

// A time that is no longer what it was at the baseline, or that was slower for a while. Its verdict
// is inconclusive for a slowdown that is not proved. For a node in a group, its old time is what
// the group's trend would have made of it.
struct TrendChange : Change {
  TrendScope scope = TrendScope::group;
  Histories members;
  std::optional<Judgement> total;
  std::string from;  // The two periods that were compared.
  std::string to;
  bool lasts = true;  // Otherwise it is one step, and the latest period is not found slower.
  std::string began;  // The first period that shows it.
  bool sudden = true;
  bool apart_from_update = false;  // By driver: it did not come when the driver changed.
  std::vector<DatedFact> facts;    // Those that changed when it began.
  double peers_ratio = 1;        // For a node in a group: what became of the group in that measure,
  double peers_total_ratio = 1;  // and in Total.

  Strings nodes() const;
  double own_old_seconds() const { return judgement.old_seconds / peers_ratio; }
};

// One period of a node or group, with the logarithm of its time in the measure that changed.
struct TimelinePoint {
  std::size_t place = 0;
  std::string name;
  double level = 0;
};

// The comparison's largest slowdown, or else its largest gain, or else a slowdown that it could not
// prove. Only the judgements are filled in.
std::optional<TrendChange> change_in(const SeriesComparison& comparison, const Criteria& criteria);

// Fills in the periods, and the facts of the members. The timeline has two points or more.
void find_beginning(TrendChange& change, const std::vector<TimelinePoint>& timeline);

// For each history that has times in that period and before it, those two periods' runs.
std::vector<Match> steps_into(std::size_t place, const Histories& histories);

}  // namespace gpulife
