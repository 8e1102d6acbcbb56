#include "fleet/policy_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/units.hpp"

namespace gpulife {
namespace {

Strings nodes_with_breach(const Breaches& breaches, bool is_certain) {
  std::set<std::string> nodes;
  for (const auto& breach : breaches) {
    if (breach.is_certain == is_certain) nodes.insert(breach.node);
  }
  return {nodes.begin(), nodes.end()};
}

void judge_age(const PolicyRule& rule, const RecordSummaries& latest, double now, Breaches& all) {
  const auto* newest = std::ranges::max(latest, {}, &RecordSummary::recency);
  if (newest->started.empty()) {
    all.push_back({newest->node, &rule, "its records have no date", false});
  } else if (newest->in_future) {
    all.push_back({newest->node, &rule, "its records are dated in the future"});
  } else if (now - newest->start_time > rule.amount) {
    all.push_back(
        {newest->node, &rule,
         "its newest record is from " + newest->started.substr(0, sizeof "2026-01-31" - 1)});
  }
}

// By node: the findings that only a view of the fleet gives.
std::map<std::string, Strings> findings_of_fleet(const Fleet& fleet) {
  std::map<std::string, Strings> ids;
  for (const auto& finding : findings_of(fleet)) {
    for (const auto& node : finding.nodes) ids[node].emplace_back(finding.id);
  }
  return ids;
}

void judge_findings(const std::string& node, const Strings& ids, const PolicyRules& rules,
                    Breaches& all) {
  for (const auto& id : ids) {
    const auto* rule = find_rule(rules, RuleSubject::finding, id);
    // A node that does not work would otherwise keep every rule, by having nothing to judge.
    if (rule == nullptr ? id == node_failed : !rule->mutes)
      all.push_back({node, rule, "it has the finding " + id});
  }
}

}  // namespace

Strings PolicyVerdict::breaching_nodes() const { return nodes_with_breach(breaches, true); }

Strings PolicyVerdict::unproven_nodes() const {
  const auto unknown = nodes_with_breach(breaches, false);
  Strings open;
  std::ranges::set_union(unknown, without_group, std::back_inserter(open));
  Strings unproven;
  std::ranges::set_difference(open, breaching_nodes(), std::back_inserter(unproven));
  return unproven;
}

void PolicyVerdict::add_change(const std::string& node, const Judgement& judgement) {
  if (judgement.verdict != Verdict::slower || judgement.threshold_rule == nullptr) return;
  breaches.push_back({node, judgement.threshold_rule,
                      fmt::format("{} takes {} longer", title_of(judgement.measure),
                                  format_percent(judgement.ratio - 1))});
}

PolicyVerdict judge_by_policy(const Policy& policy, const Fleet& fleet,
                              const RecordSummaries& records, double now) {
  PolicyVerdict verdict{&policy};
  for (const auto& group : policy.groups) {
    if (group.line > 0) verdict.unused_groups.push_back(&group);
  }
  auto finding_ids = findings_of_fleet(fleet);
  for (const auto& [name, own] : by_node(records)) {
    if (!fleet.nodes.contains(name)) continue;
    const auto& node = verdict.nodes.emplace_back(name);
    const auto& latest = fleet.nodes.at(node).state.latest;
    auto runs = fleet.nodes.at(node).runs;
    // A node that has only been probed is still held to the rules for its driver and its facts.
    for (const auto& run : latest[0]->runs) {
      if (fleet.nodes.at(node).runs.empty()) runs.push_back(&run);
    }
    auto of_node = own;
    std::erase_if(of_node,
                  [](auto* record) { return !record->times_node() && record->probe.empty(); });
    const auto judged = judge_node(policy, node, of_node.empty() ? latest : of_node, runs);
    const auto& rules = judged.rules;
    std::erase_if(verdict.unused_groups,
                  [&](const auto* group) { return group->applies_to(node, judged.models); });
    if (judged.without_group) verdict.without_group.push_back(node);
    verdict.breaches.insert(verdict.breaches.end(), judged.breaches.begin(), judged.breaches.end());
    if (const auto* rule = find_rule(rules, RuleSubject::age))
      judge_age(*rule, latest, now, verdict.breaches);
    for (const auto* record : latest) {
      for (const auto& id : record->finding_ids) add_once(finding_ids[node], id);
    }
    judge_findings(node, finding_ids[node], rules, verdict.breaches);
  }
  return verdict;
}

}  // namespace gpulife
