#include "report/views/saved_view.hpp"

#include <algorithm>

#include "diagnose/remedies/remedy_trials.hpp"
#include "report/views/check_view.hpp"
#include "report/views/doctor_view.hpp"
#include "report/views/findings_view.hpp"
#include "report/views/probes/probe_view.hpp"
#include "report/views/remedies_view.hpp"
#include "report/views/trace_view.hpp"

namespace gpulife {

Report saved_report(RecordSpan records, const Layout& layout) {
  const auto all_are = [&](RecordKind kind) {
    return std::ranges::count(records, kind, &Record::kind) == std::ssize(records);
  };
  if (all_are(record_kind::probe)) return probe_report(records);
  if (all_are(record_kind::trace)) {
    auto report = trace_report(records, layout);
    if (records.size() == 1 && records[0].settings.contains(remedy_budget))
      report.document = remedies_report(records[0]).document;
    return report;
  }
  auto report = lifecycle_report(records, layout);
  if (records.size() == 1 && all_are(record_kind::doctor)) {
    report.document = doctor_report(records[0], layout).document;
    // The doctor's document has its notes already.
    report.answer = [=] {
      return Document{findings_and_failures(records), lifecycle_notes(records)};
    };
    report.notes = nullptr;
  } else if (records.size() == 1 && all_are(record_kind::check)) {
    report.document = [=] {
      Document document{Paragraph{health_line(records[0]), Tone::strong}};
      append(document, findings_view(records[0]));
      append(document, lifecycle_section(records, layout.steps));
      return document;
    };
  }
  return report;
}

}  // namespace gpulife
