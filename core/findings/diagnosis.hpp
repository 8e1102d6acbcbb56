#pragma once

#include <vector>

#include "findings/rule.hpp"

namespace gpulife {

// The rules that several commands use: the vendors', and those on drivers that fail. Each feature
// joins its own to these. Among equals the earlier rule ranks first, so causes go before symptoms.
const Rules& shared_rules();
// These are among them.
Rules driver_chain_rules();
Rules failure_rules();
// This is not, since each feature gives it a later place.
Rules cpu_device_rules();

// What the rules find, ranked by severity and then by seconds lost.
std::vector<Finding> diagnose(const Evidence& evidence, const Rules& rules);

// For a rule that has no function, since no single record can show its finding.
Finding make_finding(const Rule& rule, FindingDraft draft);

}  // namespace gpulife
