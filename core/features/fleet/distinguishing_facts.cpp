#include "features/fleet/distinguishing_facts.hpp"

#include <algorithm>
#include <unordered_map>

#include "compare/differences.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// The values that the peers have for one key, with how many have each.
struct KeyTally {
  FactKey key;
  std::vector<std::pair<const Fact*, std::size_t>> facts;
};

// In the order in which the keys first appear.
std::vector<KeyTally> tally_keys(const SeriesSummaries& odd, const SeriesSummaries& peers) {
  std::vector<const Fact*> distinct;
  std::unordered_map<const Fact*, std::size_t> peers_with;
  for (const auto* runs : {&odd, &peers}) {
    for (const auto* run : *runs) {
      for (const auto* each : run->facts) {
        const auto [entry, is_new] = peers_with.try_emplace(each);
        if (is_new) distinct.push_back(each);
        if (runs == &peers) ++entry->second;
      }
    }
  }
  std::vector<KeyTally> tallies;
  for (const auto* each : distinct) {
    auto tally = std::ranges::find(tallies, each->key, &KeyTally::key);
    if (tally == tallies.end()) tally = tallies.insert(tally, KeyTally{each->key});
    if (const auto count = peers_with[each]; count > 0) tally->facts.emplace_back(each, count);
  }
  return tallies;
}

std::string value_among_peers(const Fact* fact) {
  return fact == nullptr ? "" : rounded_value(fact->key, fact->value);
}

void add_distinguishing(const KeyTally& exact, const SeriesSummaries& odd,
                        const SeriesSummaries& peers, std::vector<DistinguishingFact>& found) {
  const auto& key = exact.key;
  std::map<std::string, std::size_t> tally;
  auto without = peers.size();
  for (const auto& [each, count] : exact.facts) {
    tally[value_among_peers(each)] += count;
    without -= count;
  }
  // Peers that did not record the fact are neither like the odd nodes nor unlike them.
  const bool may_be_absent = absence_tells(key);
  if (may_be_absent && without > 0) tally[""] += without;
  const auto known = peers.size() - (may_be_absent ? 0 : without);
  if (tally.empty()) return;
  if (tally.size() > 1 && share_of(tally.size(), known) > most_values_per_peer) return;
  const auto usual =
      std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; })->first;
  std::map<std::string, Strings> by_value;
  for (const auto* run : odd)
    by_value[value_among_peers(run->find_fact(key))].push_back(run->node());
  for (auto& [value, nodes] : by_value) {
    const auto with_it = tally[value];
    std::ranges::sort(nodes);
    if ((may_be_absent || !value.empty()) && with_it <= nodes.size() &&
        share_of(with_it, known) <= most_share_of_peers_with_fact)
      found.push_back({key, value, usual, std::move(nodes), with_it, known});
  }
}

}  // namespace

std::vector<DistinguishingFact> distinguishing_facts(const SeriesSummaries& odd,
                                                     const SeriesSummaries& peers) {
  std::vector<DistinguishingFact> found;
  if (odd.empty() || peers.empty()) return found;
  for (const auto& tally : tally_keys(odd, peers)) {
    if (may_explain(tally.key)) add_distinguishing(tally, odd, peers, found);
  }
  sort_descending_by(
      found, [&](const DistinguishingFact& each) { return likelihood_of(each.key, *odd[0]); });
  return found;
}

}  // namespace gpulife
