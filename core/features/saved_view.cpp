#include "features/saved_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "features/check/public.hpp"
#include "features/doctor/public.hpp"
#include "features/faster/public.hpp"
#include "features/fleet/public.hpp"
#include "features/policy/public.hpp"
#include "features/probe/public.hpp"
#include "features/trace/public.hpp"
#include "report/findings_view.hpp"
#include "report/screen.hpp"
#include "support/clock.hpp"

namespace gpulife {
namespace {

// Traces, probes and a single diagnosis are shown as their commands showed them, and anything else
// as the lifecycle table.
Report saved_report(RecordSpan records, const Layout& layout) {
  const auto all_are = [&](RecordKind kind) {
    return std::ranges::count(records, kind, &Record::kind) == std::ssize(records);
  };
  if (all_are(record_kind::probe)) return probe_report(records);
  if (all_are(record_kind::trace)) {
    auto report = trace_report(records, layout);
    if (records.size() == 1 && records[0].settings.contains(remedy_budget))
      report.document = remedies_report(records[0], {}, layout).document;
    return report;
  }
  auto report = with_check_metrics(lifecycle_report(records, layout), records);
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

// One node's nightly records would fill thousands of lines, so only the latest are listed.
Report latest_records_report(const FleetInput& input, const Fleet& fleet, const Layout& layout) {
  const auto& node = fleet.nodes.begin()->second;
  auto latest = std::make_shared<Records>();
  for (std::size_t i = 0; i < input.records.size(); ++i) {
    const auto* summary = input.summaries[i];
    if (summary == node.failed || std::ranges::count(node.state.latest, summary) > 0)
      latest->push_back(input.records[i]);
  }
  const auto lead =
      fmt::format("Only the latest of {} are shown. '--by week' gives their history. {}",
                  counted(input.records.size(), "record"), steps_hint("the rest"));
  return {.document =
              [=, &fleet] {
                Document document{Paragraph{lead}, trouble_list(fleet_troubles(fleet), 1, layout)};
                append(document, lifecycle_report(*latest, layout).document());
                return document;
              },
          .notes = [=] { return lifecycle_notes(*latest); }};
}

// Each record's own gauges, and a finding for each node whose failure those do not show.
Report metrics_report(const Records& records, const Fleet& fleet) {
  return with_check_metrics(
      {.metrics = [&] { return lifecycle_metrics(records, {}, hidden_failures_of(fleet)); }},
      records);
}

}  // namespace

Strings still_expected(Strings expected, const FleetInput& input, const RowChoice& choice) {
  RowChoice without_rows{input.not_chosen};
  for (const auto* record : input.summaries) without_rows.nodes.erase(record->node);
  std::erase_if(expected, [&](const std::string& name) {
    return !choice.wants_node(name) ||
           (!without_rows.nodes.empty() && without_rows.wants_node(name));
  });
  return expected;
}

void diagnose_unfinished_watches(Records& records) {
  for (auto& record : records) {
    if (record.kind == record_kind::probe && record.interrupted && record.findings.empty())
      record.findings = diagnose(Evidence(record), probe_rules());
  }
}

ChosenView choose_view(const ShowRequest& request, const FleetInput& input, const Records& held,
                       const Fleet& fleet) {
  const auto& layout = request.layout;
  if (request.wants_summary()) {
    auto report = fleet_report(fleet, {}, layout, request.compliance);
    report.toml = [&] { return draft_policy(fleet.nodes, fleet.slow.nodes, unix_seconds()); };
    return {.report = report, .has_policy = true};
  }
  if (request.part == Part::metrics && (input.is_large || fleet.hides_failure()))
    return {metrics_report(input.is_large ? held : input.records, fleet), fleet_answer(fleet)};
  const bool has_several_nodes = input.timed_nodes.size() > 1;
  const bool must_be_fleet = input.is_large || request.expects_nodes;
  if (!must_be_fleet && has_several_nodes && has_unlike_machines(fleet)) {
    const auto report = machines_report(fleet, input, layout, request.compliance);
    return {.report = with_check_metrics(report, input.records), .has_policy = true};
  }
  const bool is_fleet =
      must_be_fleet || fleet.has_peers() || (has_several_nodes && !fleet.failed.nodes.empty());
  if (is_fleet && !request.wants_rows() && !input.timed_nodes.empty())
    return {.report = fleet_report(fleet, input.records, layout, request.compliance),
            .has_policy = true};
  if (!request.wants_rows() && !layout.steps && fleet.nodes.size() == 1 &&
      input.records.size() > most_records_listed && fleet.other_records == 0)
    return {latest_records_report(input, fleet, layout)};
  ChosenView view;
  if (!input.is_large) view.report = saved_report(input.records, layout);
  if (is_fleet) view.aside = fleet_answer(fleet);
  return view;
}

}  // namespace gpulife
