#include "policy_flag.hpp"

#include <algorithm>

#include "fleet/fleet.hpp"
#include "io/policy_reader.hpp"
#include "redacting.hpp"
#include "report/views/policy/policy_view.hpp"
#include "report/views/registry.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"

namespace gpulife {

std::optional<Policy> policy_from(const Arguments& arguments) {
  if (!arguments.has("policy")) return std::nullopt;
  Strings finding_ids;
  for (const auto& rule : registry()) finding_ids.emplace_back(rule.id);
  const auto path = arguments.text("policy");
  auto policy = parse_policy(InputFile(path).read(largest_policy_bytes + 1), path, finding_ids);
  if (arguments.has("threshold")) policy.remove_rules(RuleSubject::threshold);
  // A check of some devices cannot count them all.
  if (arguments.has("expect-gpus") || arguments.has("devices"))
    policy.remove_rules(RuleSubject::gpus);
  for (const auto& limit : arguments.list("max"))
    policy.remove_rules(RuleSubject::time_limit, lower(trim(split(limit, '=')[0])));
  return policy;
}

SitePolicy::SitePolicy(const Arguments& arguments)
    : policy_(policy_from(arguments)), strict_(arguments.has("strict")) {
  if (!policy_) return;
  if (redactor() != nullptr) policy_ = redacted_policy(std::move(*policy_), *redactor());
  compliance_.policy = &*policy_;
  thresholds_ = thresholds_of(*policy_);
}

Criteria SitePolicy::with_thresholds(Criteria criteria) const {
  if (thresholds_) criteria.own_thresholds = &*thresholds_;
  return criteria;
}

void SitePolicy::judge(FleetInput& input) {
  if (!policy_) return;
  const auto fleet = survey_fleet(input.summaries, {}, {});
  compliance_ =
      judge_nodes(*policy_, fleet.nodes, input.summaries, findings_of(fleet), unix_seconds());
  for (auto& record : input.records) {
    const auto node = fleet.nodes.find(record.node.name);
    const auto models = node == fleet.nodes.end() ? "" : models_in(node->second.runs);
    if (record.kind != record_kind::check)
      mute_findings(record, policy_->rules_for(record.node.name, models));
  }
}

void SitePolicy::add_changes(const Comparison& comparison) {
  if (!policy_) return;
  for (const auto& series : comparison.series) {
    if (const auto* largest = largest_change(series.judgements, Verdict::slower))
      compliance_.add_change(series.change(*largest));
  }
}

void SitePolicy::add_changes(const Rollout& rollout) {
  if (!policy_) return;
  for (const auto& change : rollout.nodes) {
    if (change.largest) compliance_.add_change(*change.largest);
  }
}

void SitePolicy::print(Output& output, Report report) {
  if (policy_) report = with_policy(std::move(report), compliance_, output.layout());
  output.print(std::move(report));
  told_ = output.format().part == Part::document;
}

ExitStatus SitePolicy::conclude(ExitStatus otherwise) const {
  if (!policy_) return otherwise;
  if (!told_) print_aside(policy_section(compliance_, {}));
  const bool failed =
      !compliance_.breaching_nodes().empty() || (strict_ && !compliance_.unproven_nodes().empty());
  return failed ? ExitStatus::bad_news : otherwise;
}

}  // namespace gpulife
