#include "compare/differences.hpp"

#include <algorithm>

#include "compare/drivers.hpp"
#include "compare/summaries/run_facts.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// Empty if none of the runs tells. A table has no way to say that something was absent.
Strings values_seen(const SeriesSummaries& runs, const FactKey& key) {
  std::set<std::string> seen;
  for (const auto* run : runs) {
    if (const auto* found = run->find_fact(key)) {
      seen.insert(found->value);
    } else if (!run->kind->from_table && absence_tells(key)) {
      seen.insert("");
    }
  }
  return {seen.begin(), seen.end()};
}

// Of two runs, as a rollout has for each node, the facts that both share are left out at once.
std::vector<FactKey> keys_to_compare(const Match& match) {
  if (match.new_runs.empty()) return {};
  auto runs = match.old_runs;
  runs.insert(runs.end(), match.new_runs.begin(), match.new_runs.end());
  std::vector<FactKey> keys;
  for (const auto* run : runs) {
    const auto* other = run == runs.front() ? runs.back() : runs.front();
    for (const auto* each : run->facts) {
      const bool shared = runs.size() == 2 && std::ranges::count(other->facts, each) > 0;
      if (!shared && std::ranges::find(keys, each->key) == keys.end()) keys.push_back(each->key);
    }
  }
  std::erase_if(keys, [](const FactKey& key) { return info_of(key).role == FactRole::passing; });
  return keys;
}

// None for Total, or for a time that is in no column.
std::optional<Column> column_holding(const Measure& measure) {
  if (const auto* step = std::get_if<Step>(&measure)) return column_of(*step);
  const auto* column = std::get_if<Column>(&measure);
  return column == nullptr || *column == Column::total ? std::nullopt : std::optional(*column);
}

}  // namespace

std::vector<Difference> differences_in(const std::vector<Match>& matches) {
  std::vector<Difference> differences;
  std::set<Difference> listed;
  for (const auto& match : matches) {
    for (const auto& key : keys_to_compare(match)) {
      const Difference difference{key, values_seen(match.old_runs, key),
                                  values_seen(match.new_runs, key)};
      if (!difference.old_values.empty() && !difference.new_values.empty() &&
          difference.old_values != difference.new_values && listed.insert(difference).second) {
        differences.push_back(difference);
      }
    }
  }
  if (!differences.empty()) put_likely_first(differences, *matches[0].old_runs[0]);
  return differences;
}

Strings values_on_both_sides(const Match& match, const FactKey& key) {
  auto values = values_seen(match.old_runs, key);
  return values == values_seen(match.new_runs, key) ? values : Strings();
}

std::vector<FactKey> facts_of_one_side(const std::vector<Match>& matches) {
  std::vector<FactKey> keys;
  for (const auto& match : matches) {
    for (const auto& key : keys_to_compare(match)) {
      const bool of_one_side =
          values_seen(match.old_runs, key).empty() || values_seen(match.new_runs, key).empty();
      if (of_one_side && may_explain(key) && std::ranges::count(keys, key) == 0)
        keys.push_back(key);
    }
  }
  sort_descending_by(
      keys, [&](const FactKey& key) { return likelihood_of(key, *matches[0].old_runs[0]); });
  return keys;
}

Likelihood likelihood_of(const FactKey& key, const SeriesSummary& run,
                         const std::optional<Measure>& changed) {
  if (is_driver_version(key, run)) return Likelihood::likely;
  // A CPU device is named by its driver, and the CPU itself is a fact of the node.
  if (run.kind->on_cpu && key == FactKey{FactScope::run, "device"}) return Likelihood::unlikely;
  const auto cause = cause_info_of(key);
  const auto column = changed ? column_holding(*changed) : std::nullopt;
  const bool acts_elsewhere =
      column && !cause.acts_on.empty() && std::ranges::count(cause.acts_on, *column) == 0;
  return acts_elsewhere ? std::min(cause.likelihood, Likelihood::possible) : cause.likelihood;
}

void put_likely_first(std::vector<Difference>& differences, const SeriesSummary& run,
                      const std::optional<Measure>& changed) {
  sort_descending_by(differences, [&](const Difference& each) {
    return std::tuple(each.key == driver_fact, is_driver_version(each.key, run),
                      each.key.scope != FactScope::calls, likelihood_of(each.key, run, changed));
  });
}

}  // namespace gpulife
