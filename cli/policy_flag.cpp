#include "policy_flag.hpp"

#include <algorithm>

#include "features/policy/public.hpp"
#include "features/registry.hpp"
#include "redacting.hpp"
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
  if (policy_) compliance_ = hold_to_policy(*policy_, input, unix_seconds());
}

void SitePolicy::add_changes(const Comparison& comparison) {
  if (policy_) add_slowdowns(comparison, compliance_);
}

void SitePolicy::add_changes(const Rollout& rollout) {
  if (policy_) add_slowdowns(rollout, compliance_);
}

void SitePolicy::print(Output& output, Report report, bool document_has_it) {
  if (policy_)
    report = with_policy(std::move(report), compliance_, output.layout(), document_has_it);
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
