#include "features/trace/short_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "features/trace/not_seen.hpp"
#include "report/findings_view.hpp"
#include "report/screen.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string finding_tag(const Finding& finding) {
  const auto lost = finding.seconds_lost;
  return finding.id + (lost ? " (" + format_duration(*lost) + ")" : "");
}

ListItem finding_item(const Finding& finding) {
  Strings parts{
      finding.summary, finding.fix, finding.cost,
      fmt::format("[{}{}{}{}]", finding.severity == severity::info ? "" : finding.severity + ": ",
                  finding_tag(finding), finding.confirmed ? "" : ", suspected",
                  finding.needs_root ? ", needs root" : "")};
  std::erase(parts, "");
  return {join(parts, " "), "", finding.commands};
}

// A problem that is only named must still read as a problem.
const char* severity_noun(const Finding& finding) {
  if (finding.severity == severity::info) return "minor finding";
  return finding.severity == severity::critical ? "critical finding" : "warning";
}

// "2 warnings: a, b; 1 minor finding: c"
std::string names_by_severity(std::span<const Finding> findings) {
  Strings nouns;
  for (const auto& finding : findings) add_once(nouns, severity_noun(finding));
  Strings parts;
  for (const auto& noun : nouns) {
    Strings names;
    for (const auto& finding : findings) {
      if (noun == severity_noun(finding)) add_once(names, finding_tag(finding));
    }
    parts.push_back(counted(names.size(), noun) + ": " + join(names, ", "));
  }
  return join(parts, "; ");
}

}  // namespace

Document findings_in_short(const Record& record, const FindingsRoom& room) {
  const auto caveats = not_seen_in(record);
  Record worst{.kind = record.kind};
  List others;
  std::vector<Finding> named;
  for (auto finding : record.findings) {
    if (worst.findings.size() + others.items.size() >= room.with_fix) {
      named.push_back(std::move(finding));
    } else if (worst.findings.size() >= room.whole || finding.severity == severity::info) {
      others.items.push_back(finding_item(finding));
    } else {
      auto& evidence = finding.evidence;
      std::erase_if(evidence, [&](const std::string& line) { return contains(caveats, line); });
      evidence.resize(std::min(evidence.size(), room.evidence));
      worst.findings.push_back(std::move(finding));
    }
  }
  if (!named.empty()) others.add({steps_hint(names_by_severity(named))});
  others.title = worst.findings.empty() ? "Findings" : "Other findings";
  auto document = findings_view(worst);
  document.emplace_back(std::move(others));
  return document;
}

}  // namespace gpulife
