#include "compare/breaches.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/text/series_text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// What one run says about one rule. The text is empty if the run keeps it.
struct RunAnswer {
  std::string found;
  bool is_certain = true;
};

RunAnswer gpus_answer(const PolicyRule& rule, const Run& run) {
  const auto gpus = run.record->gpus;
  if (!gpus) return {"the number of GPUs is not recorded", false};
  if (*gpus >= rule.amount) return {};
  return {"its record shows " + counted(static_cast<std::size_t>(*gpus), "GPU")};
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
  if (rule.subject == RuleSubject::gpus) return gpus_answer(rule, run);
  if (rule.subject == RuleSubject::driver) return driver_answer(rule, run);
  return rule.subject == RuleSubject::fact ? fact_answer(rule, run) : time_answer(rule, run);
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

Breaches breaches_in(const Policy& policy, const std::string& node, const Runs& runs,
                     const std::set<RuleSubject>& subjects) {
  // A later run that can tell outranks an earlier one, and in one record a breach outranks the
  // rest.
  using Rank = std::tuple<bool, double, bool>;
  std::map<const PolicyRule*, std::pair<Rank, RunAnswer>> answers;
  for (const auto* run : gpu_runs(runs)) {
    for (const auto* rule : policy.rules_for(node, run->kind->device)) {
      if (!subjects.contains(rule->subject)) continue;
      const auto answer = answer_of_run(*rule, *run);
      const Rank rank{answer.is_certain, run->record->start_time, !answer.found.empty()};
      const auto [known, is_new] = answers.try_emplace(rule, rank, answer);
      if (!is_new && rank > known->second.first) known->second = {rank, answer};
    }
  }
  Breaches breaches;
  for (const auto& [rule, best] : answers) {
    const auto& [found, is_certain] = best.second;
    if (!found.empty()) breaches.push_back({node, rule, found, is_certain});
  }
  std::ranges::stable_sort(breaches, {}, [](const Breach& each) { return each.rule->line; });
  return breaches;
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
