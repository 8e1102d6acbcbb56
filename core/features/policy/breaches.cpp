#include "features/policy/breaches.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/diff/public.hpp"
#include "record/text/series_text.hpp"
#include "support/host_ranges.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// What one run says about one rule. The text is empty if the run keeps it.
struct RuleResult {
  std::string found;
  bool is_certain = true;
};

RuleResult gpus_result(const PolicyRule& rule, const RecordSummary& record) {
  if (!record.gpus) return {"the number of GPUs is not recorded", false};
  if (*record.gpus >= rule.amount) return {};
  if (record.gpus_allowed && *record.gpus_allowed < rule.amount &&
      *record.gpus >= *record.gpus_allowed)
    return {
        "its job was given only " + counted(static_cast<std::size_t>(*record.gpus_allowed), "GPU"),
        false};
  return {"its record shows " + counted(static_cast<std::size_t>(*record.gpus), "GPU")};
}

// A later record that could not see every GPU neither breaks the rule nor hides a breach of it.
RuleResult gpus_result(const PolicyRule& rule, const RecordSummaries& records,
                       const NodeState& state) {
  if (state.lost_gpus != nullptr) return {"its record shows 0 GPUs"};
  std::optional<RuleResult> newest;
  for (const auto* record : newest_first(records)) {
    if (record->gpus == 0 && state.last_with_gpus != nullptr) continue;  // It asked another API.
    auto result = gpus_result(rule, *record);
    if (result.is_certain) return result;
    if (!newest) newest = result;
  }
  return newest.value_or(RuleResult());
}

// A node without GPUs has no model, and so would escape the groups that ask for GPUs.
const PolicyRule* gpus_rule_by_name(const Policy& policy, const std::string& node) {
  for (const auto& group : policy.groups) {
    const auto rule = std::ranges::find(group.rules, RuleSubject::gpus, &PolicyRule::subject);
    if (rule != group.rules.end() && (group.nodes.empty() || has_host(group.nodes, node)))
      return &*rule;
  }
  return nullptr;
}

RuleResult driver_result(const PolicyRule& rule, const SeriesSummary& run) {
  if (run.driver.empty()) return {"the driver's version is not known", false};
  return {rule.allows(run.driver) ? "" : "the driver is " + run.driver};
}

RuleResult fact_result(const PolicyRule& rule, const SeriesSummary& run) {
  const auto values = fact_values(run, rule.name);
  if (values.empty()) return {rule.name + " is not known", false};
  auto wrong = values;
  std::erase_if(wrong, [&](const std::string& value) { return rule.allows(value); });
  if (wrong.empty()) return {};
  return {fmt::format("{} is {}{}", rule.name, spoken_list(wrong, "or"),
                      wrong.size() < values.size() ? " for some GPUs" : "")};
}

RuleResult time_result(const PolicyRule& rule, const SeriesSummary& run) {
  const auto* level = is_plain_run(run) ? run.level(*measure_named(rule.name)) : nullptr;
  if (level == nullptr) return {rule.name + " was not timed in a plain run", false};
  if (level->median <= rule.amount) return {};
  const auto api = backend_title(run.kind->backend);
  const auto found =
      trim(fmt::format("{} {} took {}", api, rule.name, format_duration(level->median)));
  // A check has no warm-up. It measures again only if it was given the limit itself.
  if (run.kind->of_check) return {found + " in a check, which may be chance", false};
  return {found};
}

RuleResult result_of_run(const PolicyRule& rule, const SeriesSummary& run) {
  if (rule.subject == RuleSubject::driver) return driver_result(rule, run);
  return rule.subject == RuleSubject::fact ? fact_result(rule, run) : time_result(rule, run);
}

Breaches breaches_in(const Policy& policy, const std::string& node, const SeriesSummaries& runs) {
  using enum RuleSubject;
  // A later run that can tell outranks an earlier one, and in one record a breach outranks the
  // rest.
  using Rank = std::tuple<bool, Recency, bool>;
  std::map<const PolicyRule*, std::pair<Rank, RuleResult>> results;
  for (const auto* run : gpu_runs(runs)) {
    for (const auto* rule : policy.rules_for(node, run->kind->device)) {
      if (rule->subject != driver && rule->subject != RuleSubject::fact &&
          rule->subject != time_limit)
        continue;
      const auto result = result_of_run(*rule, *run);
      const Rank rank{result.is_certain, run->record->recency(), !result.found.empty()};
      const auto [known, is_new] = results.try_emplace(rule, rank, result);
      if (!is_new && rank > known->second.first) known->second = {rank, result};
    }
  }
  Breaches breaches;
  for (const auto& [rule, best] : results) {
    const auto& [found, is_certain] = best.second;
    if (!found.empty()) breaches.push_back({node, rule, found, is_certain});
  }
  return breaches;
}

// A step has its column's threshold, unless it has its own.
const PolicyRule* threshold_among(const PolicyRules& rules, const Measure& measure) {
  Strings names;
  if (const auto* step = std::get_if<Step>(&measure))
    names = {std::string(name_of(*step)), std::string(name_of(column_of(*step)))};
  if (const auto* column = std::get_if<Column>(&measure)) names.emplace_back(name_of(*column));
  names.emplace_back();
  for (const auto& name : names) {
    if (const auto* rule = find_rule(rules, RuleSubject::threshold, name)) return rule;
  }
  return nullptr;
}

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

// `of_fleet` are the node's findings that none of its records holds.
void judge_findings(const std::string& node, const CurrentNode& current,
                    const std::vector<const NodeFinding*>& of_fleet, const PolicyRules& rules,
                    Breaches& all) {
  Strings ids;
  for (const auto* finding : of_fleet) {
    // A node that does not work would otherwise keep every rule, by having nothing to judge.
    if (finding->severity == severity::critical && current.failed != nullptr &&
        find_rule(rules, RuleSubject::finding, finding->id) == nullptr)
      all.push_back({node, nullptr, failure_text(*current.failed)});
    ids.emplace_back(finding->id);
  }
  for (const auto* record : current.state.latest) {
    for (const auto& id : record->finding_ids) add_once(ids, id);
  }
  for (const auto& id : ids) {
    if (const auto* rule = failing_rule(rules, id)) all.push_back({node, rule, id + " was found"});
  }
}

// A node that has only been probed is still held to the rules for its driver and its facts.
SeriesSummaries runs_to_judge(const CurrentNode& node) {
  if (!node.runs.empty()) return node.runs;
  SeriesSummaries runs;
  for (const auto& run : node.state.latest[0]->runs) runs.push_back(&run);
  return runs;
}

}  // namespace

std::string models_in(const SeriesSummaries& runs) {
  Strings models;
  for (const auto* run : gpu_runs(runs)) add_once(models, run->kind->device);
  return join(models, " + ");
}

SeriesSummaries gpu_runs(SeriesSummaries runs) {
  const auto on_cpu = [](const SeriesSummary* run) { return run->kind->on_cpu; };
  if (!std::ranges::all_of(runs, on_cpu)) std::erase_if(runs, on_cpu);
  return runs;
}

Strings fact_values(const SeriesSummary& run, const std::string& name) {
  if (const auto* found = run.find_fact({FactScope::device, name})) return split_list(found->value);
  const auto* found = run.find_fact({FactScope::node, name});
  return found == nullptr ? Strings() : Strings{found->value};
}

bool is_plain_run(const SeriesSummary& run) {
  auto condition = run.kind->condition;
  condition.device.reset();  // A partition of a GPU is measured by itself.
  return condition == Condition();
}

NodeCompliance judge_node(const Policy& policy, const std::string& node,
                          const RecordSummaries& records, const SeriesSummaries& runs) {
  const auto state = state_of(records);
  NodeCompliance judged{.models = models_in(runs), .breaches = breaches_in(policy, node, runs)};
  if (state.lost_gpus != nullptr) {
    SeriesSummaries earlier;
    for (const auto& run : state.last_with_gpus->runs) earlier.push_back(&run);
    judged.models = models_in(earlier);
  }
  judged.rules = policy.rules_for(node, judged.models);
  const auto applies = [&](const auto& group) { return group.applies_to(node, judged.models); };
  judged.without_group =
      policy.groups.size() > 1 && std::ranges::count_if(policy.groups, applies) == 1;
  const auto* rule = find_rule(judged.rules, RuleSubject::gpus);
  if (rule == nullptr && judged.without_group && state.last_with_gpus == nullptr &&
      state.latest[0]->gpus == 0)
    rule = gpus_rule_by_name(policy, node);
  const auto result = rule == nullptr ? RuleResult() : gpus_result(*rule, records, state);
  if (!result.found.empty())
    judged.breaches.push_back({node, rule, result.found, result.is_certain});
  sort_by(judged.breaches, [](const Breach& each) { return each.rule->line; });
  return judged;
}

const PolicyRule* failing_rule(const PolicyRules& rules, std::string_view finding_id) {
  const auto* rule = find_rule(rules, RuleSubject::finding, finding_id);
  return rule == nullptr || rule->mutes ? nullptr : rule;
}

std::optional<OwnThresholds> thresholds_of(const Policy& policy) {
  const auto sets_threshold = [](const PolicyGroup& group) {
    return std::ranges::count(group.rules, RuleSubject::threshold, &PolicyRule::subject) > 0;
  };
  if (std::ranges::none_of(policy.groups, sets_threshold)) return std::nullopt;
  const auto find = [&](const std::string& node, const std::string& model, const Measure& measure) {
    const auto* rule = threshold_among(policy.rules_for(node, model), measure);
    return rule == nullptr ? std::nullopt : std::optional(rule->amount);
  };
  return OwnThresholds{policy.file, find};
}

std::string Compliance::cited(const Breach& breach) const {
  return breach.rule == nullptr ? policy->file + " allows no failed node" : breach.rule->cited();
}

Strings Compliance::breaching_nodes() const { return nodes_with_breach(breaches, true); }

Strings Compliance::unproven_nodes() const {
  const auto unknown = nodes_with_breach(breaches, false);
  Strings open;
  std::ranges::set_union(unknown, without_group, std::back_inserter(open));
  Strings unproven;
  std::ranges::set_difference(open, breaching_nodes(), std::back_inserter(unproven));
  return unproven;
}

void Compliance::add_change(const Change& change) {
  const auto& judgement = change.judgement;
  if (judgement.verdict != Verdict::slower) return;
  const auto rules = policy->rules_for(change.node(), change.runs[0]->kind->device);
  const auto* rule = threshold_among(rules, judgement.measure);
  if (rule == nullptr || !judgement.own_threshold) return;
  breaches.push_back({change.node(), rule,
                      fmt::format("{} takes {} longer", title_of(judgement.measure),
                                  format_percent(judgement.ratio - 1))});
}

Compliance judge_nodes(const Policy& policy, const CurrentNodes& nodes,
                       const RecordSummaries& records, const std::vector<NodeFinding>& findings,
                       double now) {
  Compliance all{&policy};
  for (const auto& group : policy.groups) {
    if (group.line > 0) all.unused_groups.push_back(&group);
  }
  std::map<std::string_view, std::vector<const NodeFinding*>> findings_by_node;
  for (const auto& finding : findings) findings_by_node[finding.node].push_back(&finding);
  auto records_by_node = by_node(records);
  for (const auto& entry : nodes) {
    const auto& node = entry.first;
    const auto& current = entry.second;
    all.nodes.push_back(node);
    const auto& latest = current.state.latest;
    auto& own = records_by_node[node];
    std::erase_if(own, [](auto* record) { return !record->times_node() && record->probe.empty(); });
    const auto judged =
        judge_node(policy, node, own.empty() ? latest : own, runs_to_judge(current));
    std::erase_if(all.unused_groups,
                  [&](const auto* group) { return group->applies_to(node, judged.models); });
    if (judged.without_group) all.without_group.push_back(node);
    all.breaches.insert(all.breaches.end(), judged.breaches.begin(), judged.breaches.end());
    if (const auto* rule = find_rule(judged.rules, RuleSubject::age))
      judge_age(*rule, latest, now, all.breaches);
    judge_findings(node, current, findings_by_node[node], judged.rules, all.breaches);
  }
  return all;
}

}  // namespace gpulife
