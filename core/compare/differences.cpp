#include "compare/differences.hpp"

#include <algorithm>

namespace gpulife {
namespace {

Strings values_seen(const SeriesSummaries& runs, const FactKey& key) {
  std::set<std::string> seen;
  for (const auto* run : runs) {
    const auto* found = run->find_fact(key);
    seen.insert(found == nullptr ? "" : found->value);
  }
  return {seen.begin(), seen.end()};
}

// Of two runs, as a rollout has for each node, the facts that both share are left out at once.
std::vector<FactKey> keys_to_compare(const SeriesSummaries& runs) {
  std::vector<FactKey> keys;
  for (const auto* run : runs) {
    const auto* other = run == runs.front() ? runs.back() : runs.front();
    for (const auto* each : run->facts) {
      const bool shared = runs.size() == 2 && std::ranges::count(other->facts, each) > 0;
      if (!shared && std::ranges::find(keys, each->key) == keys.end()) keys.push_back(each->key);
    }
  }
  return keys;
}

}  // namespace

bool Difference::is_unknown() const {
  return !absence_tells(key) && (old_values.back().empty() || new_values.back().empty());
}

std::vector<Difference> differences_in(const std::vector<Match>& matches) {
  std::vector<Difference> differences;
  std::set<Difference> listed;
  for (const auto& match : matches) {
    if (match.new_runs.empty()) continue;
    auto runs = match.old_runs;
    runs.insert(runs.end(), match.new_runs.begin(), match.new_runs.end());
    // A table, or a driver that never started, tells little.
    const bool from_table =
        std::ranges::any_of(runs, &SeriesKind::from_table, &SeriesSummary::kind);
    const bool facts_missing =
        from_table ||
        std::ranges::any_of(runs, [](const SeriesSummary* run) { return run->kind->gpus == 0; });
    for (const auto& key : keys_to_compare(runs)) {
      const Difference difference{key, values_seen(match.old_runs, key),
                                  values_seen(match.new_runs, key)};
      const bool unknown =
          (facts_missing && difference.is_unknown()) || (from_table && absence_tells(key));
      if (difference.old_values != difference.new_values && !unknown &&
          info_of(key).role != FactRole::passing && listed.insert(difference).second) {
        differences.push_back(difference);
      }
    }
  }
  // What a program did differently follows from the rest, so it comes last.
  std::stable_partition(differences.begin(), differences.end(),
                        [](const Difference& each) { return each.key.scope != FactScope::calls; });
  return differences;
}

}  // namespace gpulife
