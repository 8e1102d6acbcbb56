#pragma once

#include "features/policy/breaches.hpp"
#include "report/report.hpp"

namespace gpulife {

// The answer in one sentence, then the breaches, and what could not be checked.
Document policy_section(const Compliance& compliance, const Layout& layout);

// The top of a report that lists the breaches itself: both answers in one paragraph, and what could
// not be checked. It takes null for no policy.
Document answer_with_policy(Paragraph headline, const Compliance* compliance, const Layout& layout);

// The report with the policy's section at its top, unless the document has it. Its metrics gain the
// breaches too, and so does its JSON, unless that is only the records. The compliance must outlive
// the result.
Report with_policy(Report report, const Compliance& compliance, const Layout& layout,
                   bool document_has_it);

// A first policy, which says what the sound nodes are at the Unix time `now`. `slow` is sorted.
std::vector<TomlSection> draft_policy(const CurrentNodes& all, const Strings& slow, double now);

}  // namespace gpulife
