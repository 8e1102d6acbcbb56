#include "features/trace/one_screen.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/trace/not_seen.hpp"
#include "report/findings_view.hpp"
#include "report/formats/formats.hpp"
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
      fmt::format("[{}{}{}]", finding_tag(finding), finding.confirmed ? "" : ", suspected",
                  finding.needs_root ? ", needs root" : "")};
  std::erase(parts, "");
  return {join(parts, " "), "", finding.commands};
}

}  // namespace

bool fits_one_screen(const Document& document, int lines_before) {
  constexpr int most_lines = 40;
  const auto text = render_terminal({[&] { return document; }}, {.width = narrowest_terminal});
  return lines_before + std::ranges::count(text, '\n') <= most_lines;
}

Document findings_in_short(const Record& record, const FindingsRoom& room) {
  const auto caveats = not_seen_in(record);
  Record worst{.kind = record.kind};
  List others;
  Strings names;
  for (auto finding : record.findings) {
    if (worst.findings.size() + others.items.size() >= room.with_fix) {
      add_once(names, finding_tag(finding));
    } else if (worst.findings.size() >= room.whole || finding.severity == severity::info) {
      others.items.push_back(finding_item(finding));
    } else {
      auto& evidence = finding.evidence;
      std::erase_if(evidence, [&](const std::string& line) { return contains(caveats, line); });
      evidence.resize(std::min(evidence.size(), room.evidence));
      worst.findings.push_back(std::move(finding));
    }
  }
  if (!names.empty()) others.add({"See --steps for " + spoken_list(names) + "."});
  others.title = worst.findings.empty() ? "Findings" : "Other findings";
  auto document = findings_view(worst);
  document.emplace_back(std::move(others));
  return document;
}

}  // namespace gpulife
