#include "command.hpp"
#include "console.hpp"
#include "features/fleet/public.hpp"
#include "features/history/public.hpp"
#include "features/saved_view.hpp"
#include "measuring_flags.hpp"
#include "policy_flag.hpp"
#include "record_output.hpp"
#include "redacting.hpp"
#include "row_flags.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

Strings expected_nodes(const Arguments& arguments) {
  if (arguments.has("expect") && arguments.has("redact"))
    throw InputError("--expect prints node names, which --redact removes. Leave one of them out.");
  return nodes_from(arguments, "expect");
}

PeriodChoice period_choice_from(const Arguments& arguments) {
  const auto by = find_named(all_period_kinds, arguments.text("by")).value_or(PeriodKind::driver);
  const auto period = trim(arguments.text("baseline"));
  // Redaction has given the labels stand-ins.
  return {by, by == PeriodKind::label ? redacted_if_asked(Privacy::label, period) : period};
}

ExitStatus show_history(const Arguments& arguments) {
  if (arguments.has("expect"))
    throw InputError("--by gives a history, and --expect checks today's fleet. Choose one.");
  SitePolicy policy(arguments);
  SummaryStore store;
  auto input = read_chosen(arguments.operands, store, arguments, {.only_summaries = true});
  policy.judge(input);
  const auto trends =
      survey_trends(input.summaries, period_choice_from(arguments),
                    policy.with_thresholds(criteria_from(arguments, {})), input.damage);
  if (trends.histories.empty())
    throw InputError("--by needs records of runs. Compare two probes with 'gpulife diff'.");
  Output output(arguments);
  auto listed =
      std::span(trends.histories).first(arguments.has("summary") ? 0 : trends.histories.size());
  for (; output.format().part == Part::rows && listed.size() > histories_at_a_time;
       listed = listed.subspan(histories_at_a_time))
    output.print_result(history_report(trends, listed.first(histories_at_a_time), output.layout()));
  policy.print(
      output,
      with_table_notes(history_report(trends, listed, output.layout(), policy.compliance()),
                       input.table_notes, output.layout()),
      /*document_has_it=*/true);
  return report_damage(input.damage, policy.conclude(ExitStatus::fine));
}

// A large fleet's own rows are printed as they are read, so that memory need not hold them all.
// Metrics cannot be printed in parts, so their records are cut down and go to `held`.
FleetInput read_and_stream(const Arguments& arguments, SummaryStore& store, Output& output,
                           Records& held) {
  const auto overflow = [&](Records records) {
    if (output.format().streams)
      return output.print_result(lifecycle_report(records, output.layout()));
    for (auto& record : records) held.push_back(std::move(record));
  };
  FleetReading reading{overflow};
  const auto part = output.format().part;
  const bool steps = part == Part::metrics || output.layout().steps;
  if (part != Part::json)
    reading.shorten = [steps](Record record) { return condensed(std::move(record), steps); };
  return read_chosen(arguments.operands, store, arguments, reading);
}

void refuse_history_flags(const Arguments& arguments) {
  for (const std::string flag : {"baseline", "threshold", "min-delta"}) {
    if (arguments.has(flag))
      throw InputError("--" + flag +
                       " applies only to a history. Add '--by date', or leave it out.");
  }
}

ExitStatus show_records(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw InputError("'show' needs a file or directory. Save a record with 'gpulife -o FILE'.");
  }
  if (arguments.has("by")) return show_history(arguments);
  refuse_history_flags(arguments);
  const auto expected = expected_nodes(arguments);
  Output output(arguments);
  SitePolicy policy(arguments);
  const ShowRequest request{output.format().part, layout_for_choice(output.layout(), arguments),
                            arguments.has("summary"), !expected.empty(), policy.compliance()};
  SummaryStore store;
  Records held;
  auto input = request.wants_rows() ? read_and_stream(arguments, store, output, held)
                                    : read_chosen(arguments.operands, store, arguments,
                                                  {.condenses_old = !request.layout.steps});
  diagnose_unfinished_watches(input.records);
  policy.judge(input);
  const auto fleet = survey_fleet(
      input.summaries, still_expected(expected, input, row_choice_from(arguments)), input.damage);
  const auto view = choose_view(request, input, held, fleet);
  if (view.report)
    policy.print(output, with_table_notes(*view.report, input.table_notes, output.layout()),
                 view.has_policy);
  if (!view.report) print_aside({List{"Notes"}.add(input.table_notes)});
  if (view.aside) print_aside(*view.aside);
  return report_damage(input.damage, policy.conclude(fleet.missing.empty() ? ExitStatus::fine
                                                                           : ExitStatus::bad_news));
}

}  // namespace

Command show_command() {
  const Flags own{
      {"expect", "NODES", "the nodes that should be there, such as 'n[001-128]'", repeated_value()},
      {"summary", "", "only the groups and outliers, or only the trends"},
      since_flag(),
      {"by", "KEY", "show a history and its trends, by driver, date, week or label",
       choice_value({"driver", "date", "week", "label"})},
      {"baseline", "PERIOD", "the driver, date or label to compare with (default: the first)"}};
  return {.name = "show",
          .operands = "FILE|DIR...",
          .summary = "show saved results: one record, a fleet's bad nodes, or a history",
          .examples =
              {{{"Show a record that was saved with -o", "gpulife show before.json"},
                {"Find a cluster's slow, failed and missing nodes",
                 "gpulife show records/ --expect 'n[001-128]'"},
                {"See how the times changed with each driver", "gpulife show records/ --by driver"},
                {"Make a page with charts", "gpulife show records/ --format html > report.html"}}},
          .statuses = {{"0", "everything was read, even if nodes are slow or have failed"},
                       {"1", "a node of --expect is missing, or a node breaks the --policy"},
                       {"2", "wrong usage, or a file is unreadable or damaged"}},
          .flags = flags_of({{"Common flags", "steps summary expect by"},
                             {"Rows", "nodes gpus backend since"},
                             {"Only with --by", "baseline threshold min-delta"},
                             {"Other flags", "policy redact"}},
                            row_flags(own)),
          .parts = {Part::document, Part::rows, Part::published_rows, Part::json, Part::metrics,
                    Part::toml},
          .run = show_records};
}

}  // namespace gpulife
