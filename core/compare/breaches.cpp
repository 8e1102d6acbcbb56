#include "compare/breaches.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/text/series_text.hpp"
#include "support/host_ranges.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// What one run says about one rule. The text is empty if the run keeps it.
struct RunAnswer {
  std::string found;
  bool is_certain = true;
};

RunAnswer gpus_answer(const PolicyRule& rule, const RecordSummary& record) {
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
RunAnswer gpus_answer(const PolicyRule& rule, const RecordSummaries& records,
                      const NodeState& state) {
  if (state.lost_gpus != nullptr) return {"its record shows 0 GPUs"};
  std::optional<RunAnswer> newest;
  for (const auto* record : newest_first(records)) {
    if (record->gpus == 0 && state.last_with_gpus != nullptr) continue;  // It asked another API.
    auto answer = gpus_answer(rule, *record);
    if (answer.is_certain) return answer;
    if (!newest) newest = answer;
  }
  return newest.value_or(RunAnswer());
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

RunAnswer driver_answer(const PolicyRule& rule, const Run& run) {
  if (run.driver.empty()) return {"the driver's version is not known", false};
  return {rule.allows(run.driver) ? "" : "the driver is " + run.driver};
}

RunAnswer fact_answer(const PolicyRule& rule, const Run& run) {
  const auto values = fact_values(run, rule.name);
  if (values.empty()) return {rule.name + " is not known", false};
  auto wrong = values;
  std::erase_if(wrong, [&](const std::string& value) { return rule.allows(value); });
  if (wrong.empty()) return {};
  return {fmt::format("{} is {}{}", rule.name, spoken_list(wrong, "or"),
                      wrong.size() < values.size() ? " for some GPUs" : "")};
}

RunAnswer time_answer(const PolicyRule& rule, const Run& run) {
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

RunAnswer answer_of_run(const PolicyRule& rule, const Run& run) {
  if (rule.subject == RuleSubject::driver) return driver_answer(rule, run);
  return rule.subject == RuleSubject::fact ? fact_answer(rule, run) : time_answer(rule, run);
}

Breaches breaches_in(const Policy& policy, const std::string& node, const Runs& runs) {
  using enum RuleSubject;
  // A later run that can tell outranks an earlier one, and in one record a breach outranks the
  // rest.
  using Rank = std::tuple<bool, Recency, bool>;
  std::map<const PolicyRule*, std::pair<Rank, RunAnswer>> answers;
  for (const auto* run : gpu_runs(runs)) {
    for (const auto* rule : policy.rules_for(node, run->kind->device)) {
      if (rule->subject != driver && rule->subject != RuleSubject::fact &&
          rule->subject != time_limit)
        continue;
      const auto answer = answer_of_run(*rule, *run);
      const Rank rank{answer.is_certain, run->record->recency(), !answer.found.empty()};
      const auto [known, is_new] = answers.try_emplace(rule, rank, answer);
      if (!is_new && rank > known->second.first) known->second = {rank, answer};
    }
  }
  Breaches breaches;
  for (const auto& [rule, best] : answers) {
    const auto& [found, is_certain] = best.second;
    if (!found.empty()) breaches.push_back({node, rule, found, is_certain});
  }
  return breaches;
}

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

}  // namespace

std::string models_in(const Runs& runs) {
  Strings models;
  for (const auto* run : gpu_runs(runs)) add_once(models, run->kind->device);
  return join(models, " + ");
}

Runs gpu_runs(Runs runs) {
  const auto on_cpu = [](const Run* run) { return run->kind->on_cpu; };
  if (!std::ranges::all_of(runs, on_cpu)) std::erase_if(runs, on_cpu);
  return runs;
}

Strings fact_values(const Run& run, const std::string& name) {
  if (const auto* found = run.find_fact({FactScope::device, name})) return split_list(found->value);
  const auto* found = run.find_fact({FactScope::node, name});
  return found == nullptr ? Strings() : Strings{found->value};
}

bool is_plain_run(const Run& run) {
  auto condition = run.kind->condition;
  condition.device.reset();  // A partition of a GPU is measured by itself.
  return condition == Condition();
}

NodeJudgement judge_node(const Policy& policy, const std::string& node,
                         const RecordSummaries& records, const Runs& runs) {
  const auto state = state_of(records);
  NodeJudgement judged{.models = models_in(runs), .breaches = breaches_in(policy, node, runs)};
  if (state.lost_gpus != nullptr) {
    Runs earlier;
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
  const auto answer = rule == nullptr ? RunAnswer() : gpus_answer(*rule, records, state);
  if (!answer.found.empty())
    judged.breaches.push_back({node, rule, answer.found, answer.is_certain});
  std::ranges::stable_sort(judged.breaches, {}, [](const Breach& each) { return each.rule->line; });
  return judged;
}

const PolicyRule* threshold_rule(const Policy* policy, const Runs& runs, const Measure& measure,
                                 double usual) {
  if (policy == nullptr) return nullptr;
  const PolicyRule* largest = nullptr;
  const auto size = [&](const PolicyRule* rule) { return rule == nullptr ? usual : rule->amount; };
  for (const auto* run : runs) {
    const auto* rule = threshold_among(policy->rules_for(run->node(), run->kind->device), measure);
    if (run == runs.front() || size(rule) > size(largest)) largest = rule;
  }
  return largest;
}

}  // namespace gpulife
