#pragma once

#include "features/policy/breaches.hpp"
#include "report/report.hpp"

namespace gpulife {

// The answer in one sentence, then the breaches, and what could not be checked.
Document policy_section(const Compliance& compliance, const Layout& layout);

// The report with that section at its top. Its metrics gain the breaches too, and so does its JSON,
// unless that is only the records. The compliance must outlive the result.
Report with_policy(Report report, const Compliance& compliance, const Layout& layout);

// A first policy, which says what the sound nodes are at the Unix time `now`. `slow` is sorted.
std::vector<TomlSection> draft_policy(const CurrentNodes& all, const Strings& slow, double now);

}  // namespace gpulife
