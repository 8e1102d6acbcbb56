#pragma once

#include <algorithm>

#include "compare/comparison.hpp"

// The changes of peers, which are nodes that did the same work on like GPUs.
namespace gpulife {

// What the changes of peers, as logarithms of ratios, show of the noise in each of them.
Noise noise_among_peers(const Values& shifts);

// One kind of series across nodes, by the test of `ab` with each node's match as one pair. Samples
// cannot show the drift between two runs, but the scatter of many nodes' changes does. If there are
// enough, that goes into `noise`.
SeriesComparison compare_peers(const std::vector<Match>& matches, const Criteria& criteria,
                               std::size_t series_compared, PeerNoise* noise = nullptr);

// A fact that changed in the same way on some nodes.
struct FactChange {
  Difference difference;
  Strings nodes;
};

// Leaves out what only names a node or is unknown on one side. Across a fleet that buries the rest.
std::vector<Difference> fleet_differences(std::vector<Difference> differences);

// Each list is of the node at the same index. Of equally common changes, the first met leads.
std::vector<FactChange> commonest_first(const std::vector<std::vector<Difference>>& by_node,
                                        const Strings& nodes);

// The facts that may explain a change, on the nodes of the matches' new sides. The commonest first.
std::vector<FactChange> fact_changes(const std::vector<Match>& matches);

// The GPUs that take at least half of the time which a run has lost, the slowest first. A GPU
// counts only by what it takes beyond the same GPU of the peers, since a driver's first device
// often pays for all.
std::vector<SlowDevice> devices_behind(const SeriesSummary& run, double lost_seconds,
                                       const SeriesSummaries& peers);

// Whether nodes with one GPU model have changed in the same measure, and by about as much.
bool changed_alike(const Change& one, const Change& other);

// Divides changes into the sets that are told as one. Each joins the first set whose first is like
// it.
template <class AnyChange, class Alike>
auto sets_of_like(const std::vector<const AnyChange*>& changes, const Alike& alike) {
  std::vector<std::vector<const AnyChange*>> sets;
  for (const auto* change : changes) {
    const auto like =
        std::ranges::find_if(sets, [&](auto& set) { return alike(*set[0], *change); });
    (like == sets.end() ? sets.emplace_back() : *like).push_back(change);
  }
  return sets;
}

}  // namespace gpulife
