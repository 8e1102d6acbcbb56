#pragma once

#include "features/check/health.hpp"
#include "findings/rule.hpp"

// What a check makes of the --policy. Its counts and limits go the way of --expect-gpus and --max.
namespace gpulife {

// The policy's rules for the node as a whole; none without a policy.
PolicyRules policy_rules_for(const Record& record, const HealthCriteria& criteria);

// Those of --max, and the policy's for the series' GPU model.
TimeLimits limits_for(const Series& series, const HealthCriteria& criteria);

// " on n01 (policy.toml:7: gpus = 8)", to end a finding's summary; empty for no rule.
std::string citation(const PolicyRule* rule, const Record& record);

// Whether the policy asks for something that the record does not tell yet, but a monitor may.
bool lacks_policy_facts(const Record& record, const HealthCriteria& criteria);

FindingDrafts policy_breach(const CheckEvidence& evidence);
FindingDrafts policy_unchecked(const CheckEvidence& evidence);

// Makes the findings critical that the policy fails, and turns those that it mutes into notes.
void fail_and_mute(Record& record, const HealthCriteria& criteria);

}  // namespace gpulife
