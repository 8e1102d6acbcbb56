#include "features/check/policy_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/check/gpu_states.hpp"
#include "features/policy/public.hpp"

namespace gpulife {
namespace {

// A check has findings of its own for slow steps and for some missing GPUs, since it measures
// again and asks the monitors. The loss of all GPUs is left, which a CPU device would hide.
NodeCompliance judge_check(const Record& record, const HealthCriteria& criteria) {
  if (!criteria.policy) return {};
  SummaryStore store;
  const auto* summary = store.add(record);
  SeriesSummaries runs;
  for (const auto& run : summary->runs) {
    if (run.kind->gpus > 0) runs.push_back(&run);  // A driver that does not start has its finding.
  }
  auto judged = judge_node(*criteria.policy, criteria.node, {summary}, runs);
  const bool only_cpu = !runs.empty() && summary->gpus == 0 && !record.interrupted;
  std::erase_if(judged.breaches, [&](const Breach& breach) {
    const auto subject = breach.rule->subject;
    return subject == RuleSubject::time_limit || (subject == RuleSubject::gpus && !only_cpu);
  });
  if (summary->missing_gpus)
    judged.breaches.push_back({criteria.node, nullptr, "no GPU is found, only a CPU device"});
  return judged;
}

FindingDrafts drafts_from(const CheckEvidence& evidence, bool is_certain,
                          const FindingDraft& pattern) {
  FindingDrafts all;
  for (const auto& breach : judge_check(evidence.record(), evidence.criteria()).breaches) {
    if (breach.is_certain != is_certain) continue;
    all.emplace_back(pattern).summary = breach.found + citation(breach.rule, evidence.record());
  }
  return all;
}

}  // namespace

PolicyRules policy_rules_for(const Record& record, const HealthCriteria& criteria) {
  return judge_check(record, criteria).rules;
}

TimeLimits limits_for(const Series& series, const HealthCriteria& criteria) {
  auto limits = criteria.limits;
  if (!criteria.policy) return limits;
  for (const auto* rule : criteria.policy->rules_for(criteria.node, device_model(series))) {
    if (rule->subject == RuleSubject::time_limit)
      limits.push_back({*measure_named(rule->name), rule->amount, 0, rule});
  }
  return limits;
}

std::string citation(const PolicyRule* rule, const Record& record) {
  return rule == nullptr ? "" : fmt::format(" on {} ({})", record.node.name, rule->cited());
}

bool lacks_policy_facts(const Record& record, const HealthCriteria& criteria) {
  return std::ranges::any_of(judge_check(record, criteria).breaches, [](const Breach& breach) {
    return !breach.is_certain && breach.rule->subject == RuleSubject::fact;
  });
}

FindingDrafts policy_breach(const CheckEvidence& evidence) {
  return drafts_from(
      evidence, true,
      {.severity = severity::critical,
       .confirmed = true,
       .fix = {"Change the node, or that line of the policy if the node is as it should be."}});
}

FindingDrafts policy_unchecked(const CheckEvidence& evidence) {
  const auto& criteria = evidence.criteria();
  auto all = drafts_from(evidence, false,
                         {.severity = severity::warning,
                          .fix = {"See which facts this node reports, and apply the rule only to a "
                                  "group of nodes that report this one.",
                                  {"gpulife list --format json"}}});
  const auto judged = judge_check(evidence.record(), criteria);
  if (!judged.without_group || judged.models.empty()) return all;
  all.push_back({.severity = severity::warning,
                 .summary = fmt::format("no group in {} is for {} or its {}", criteria.policy->file,
                                        evidence.record().node.name, judged.models),
                 .fix = {"Add a group for this node's name or its GPU model."}});
  return all;
}

void fail_and_mute(Record& record, const HealthCriteria& criteria) {
  const auto rules = policy_rules_for(record, criteria);
  if (rules.empty()) return;
  // Where a GPU is left unproven, the warnings say why.
  if (has_passed(health_of(record))) mute_findings(record, rules);
  const auto is_critical = [](const Finding& each) { return each.severity == severity::critical; };
  for (auto& finding : record.findings) {
    const auto* rule = failing_rule(rules, finding.id);
    if (rule == nullptr || is_critical(finding)) continue;
    finding.severity = severity::critical;
    finding.summary += citation(rule, record);
  }
  std::stable_partition(record.findings.begin(), record.findings.end(), is_critical);
}

}  // namespace gpulife
