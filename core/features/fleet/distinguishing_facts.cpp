#include "features/fleet/distinguishing_facts.hpp"

#include <algorithm>
#include <unordered_map>

#include "features/fleet/fleet_tuning.hpp"

namespace gpulife {
namespace {

std::vector<FactKey> keys_among(const SeriesSummaries& odd, const SeriesSummaries& peers) {
  std::vector<FactKey> keys;
  std::unordered_set<const Fact*> seen;
  for (const auto* runs : {&odd, &peers}) {
    for (const auto* run : *runs) {
      for (const auto* each : run->facts) {
        if (seen.insert(each).second && std::ranges::count(keys, each->key) == 0)
          keys.push_back(each->key);
      }
    }
  }
  return keys;
}

std::string value_among_peers(const Fact* fact) {
  return fact == nullptr ? "" : rounded_value(fact->key, fact->value);
}

void add_distinguishing(const FactKey& key, const SeriesSummaries& odd,
                        const SeriesSummaries& peers, std::vector<DistinguishingFact>& found) {
  std::unordered_map<const Fact*, std::size_t> exact;
  for (const auto* peer : peers) ++exact[peer->find_fact(key)];
  std::map<std::string, std::size_t> tally;
  for (const auto& [each, count] : exact) tally[value_among_peers(each)] += count;
  if (tally.size() > 1 && share_of(tally.size(), peers.size()) > most_values_per_peer) return;
  const auto usual =
      std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; })->first;
  std::map<std::string, Strings> by_value;
  for (const auto* run : odd)
    by_value[value_among_peers(run->find_fact(key))].push_back(run->node());
  for (auto& [value, nodes] : by_value) {
    const bool known = absence_tells(key) || (!value.empty() && !usual.empty());
    const auto with_it = tally[value];
    std::ranges::sort(nodes);
    if (known && with_it <= nodes.size() &&
        share_of(with_it, peers.size()) <= most_share_of_peers_with_fact)
      found.push_back({key, value, usual, std::move(nodes), with_it, peers.size()});
  }
}

}  // namespace

std::vector<DistinguishingFact> distinguishing_facts(const SeriesSummaries& odd,
                                                     const SeriesSummaries& peers) {
  std::vector<DistinguishingFact> found;
  if (odd.empty() || peers.empty()) return found;
  for (const auto& key : keys_among(odd, peers)) {
    if (may_explain(key)) add_distinguishing(key, odd, peers, found);
  }
  return found;
}

}  // namespace gpulife
