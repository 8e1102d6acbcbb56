#include "report/findings_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/diagnosis.hpp"
#include "record/note_kind.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

Tone severity_tone(const Finding& finding) {
  if (finding.severity == severity::critical) return Tone::bad;
  return finding.severity == severity::warning ? Tone::warning : Tone::strong;
}

// ", 128 ms at each start", or nothing.
std::string loss_clause(const Record& record, const Finding& finding) {
  // A cache may save later runs what a traced one is only suspected of losing.
  const char* when =
      record.kind == record_kind::trace && !finding.confirmed ? " in this run" : " at each start";
  return finding.seconds_lost ? ", " + format_duration(*finding.seconds_lost) + when : "";
}

List whole_finding(const Record& record, const Finding& finding) {
  List block{.title = fmt::format("[{}] {}, {}{}", finding.severity, finding.id,
                                  finding.confirmed ? "confirmed" : "suspected",
                                  loss_clause(record, finding)),
             .tone = severity_tone(finding)};
  const auto add = [&](const std::string& lead, const std::string& text) {
    if (!text.empty()) block.items.push_back({lead + text});
  };
  add("", finding.summary);
  for (const auto& line : finding.evidence) add("Evidence: ", line);
  if (!finding.fix.empty() || !finding.commands.empty()) {
    block.items.push_back(
        {fmt::format("Fix ({} root): {}", finding.needs_root ? "needs" : "no", finding.fix), "",
         finding.commands});
  }
  add("Cost: ", finding.cost);
  return block;
}

// A command never comes without the words on when to use it, and on what it costs.
ListItem brief_finding(const Record& record, const Finding& finding) {
  const bool has_commands = !finding.commands.empty();
  return {fmt::format("{} [{}{}{}{}]{}{}", finding.summary, finding.id,
                      finding.seconds_lost && !finding.confirmed ? ", suspected" : "",
                      loss_clause(record, finding),
                      has_commands && finding.needs_root ? ", the fix needs root" : "",
                      has_commands && !finding.fix.empty() ? " " + finding.fix : "",
                      has_commands && !finding.cost.empty() ? " Cost: " + finding.cost : ""),
          "", finding.commands};
}

}  // namespace

std::string reservations_about(const Record& record, Strings clauses) {
  for (const auto& series : record.series) {
    if (first_failure(series) != nullptr) add_once(clauses, "a measurement failed");
  }
  for (const auto& note : record.notes) {
    const auto* kind = NoteKind::of(note);
    if (kind == nullptr) {
      add_once(clauses, "the notes may say that something was not checked");
    } else if (kind->tells_of_gap()) {
      add_once(clauses, "not everything was checked");
    }
  }
  std::erase(clauses, "");
  return clauses.empty() ? "" : "No clear fault, but " + spoken_list(clauses) + ".";
}

Paragraph findings_headline(const Record& record, const Strings& clauses) {
  const auto& findings = record.findings;
  const auto notes =
      static_cast<std::size_t>(std::ranges::count(findings, severity::info, &Finding::severity));
  if (notes < findings.size()) {
    return {fmt::format("{} found. {}", counted(findings.size() - notes, "problem"),
                        findings[0].summary),
            severity_tone(findings[0])};
  }
  if (record.interrupted) return {"Interrupted before any problem was found.", Tone::warning};
  if (const auto reservations = reservations_about(record, clauses); !reservations.empty())
    return {reservations, Tone::warning};
  return {fmt::format("No problem found{}.",
                      notes == 0 ? "" : fmt::format("; {} worth knowing", counted(notes, "thing"))),
          Tone::good};
}

Document findings_view(const Record& record) {
  Document document;
  for (const auto& finding : record.findings) document.emplace_back(whole_finding(record, finding));
  return document;
}

Document brief_findings_view(const Record& record, std::size_t most_info) {
  Document document;
  List info{"Worth knowing"};
  Strings others;
  for (const auto& finding : record.findings) {
    if (finding.severity != severity::info) {
      document.emplace_back(whole_finding(record, finding));
    } else if (info.items.size() < most_info) {
      info.items.push_back(brief_finding(record, finding));
    } else if (most_info == 0) {
      info.add({fmt::format("{} [{}]", finding.summary, finding.id)});
    } else {
      add_once(others, finding.id);
    }
  }
  if (!others.empty())
    info.add(
        {fmt::format("And {}: {}.", counted(others.size(), "more finding"), join(others, ", "))});
  document.emplace_back(std::move(info));
  return document;
}

}  // namespace gpulife
