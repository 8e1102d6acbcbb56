#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "driver_output.hpp"
#include "features/diff/public.hpp"
#include "features/fleet/public.hpp"
#include "measuring_flags.hpp"
#include "policy_flag.hpp"
#include "record/streams/record_store.hpp"
#include "record_output.hpp"
#include "row_flags.hpp"
#include "support/error.hpp"
#include "support/host_ranges.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

ExitStatus report(const Comparison& comparison, SitePolicy& policy, const Arguments& arguments,
                  const Strings& table_notes = {}) {
  if (comparison.series.empty()) throw InputError(nothing_in_common_text(comparison));
  Output output(arguments);
  policy.add_changes(comparison);
  policy.print(output, with_table_notes(comparison_report(comparison, output.layout()), table_notes,
                                        output.layout()));
  return policy.conclude(status_for(comparison, arguments));
}

ExitStatus print_rollout(const Rollout& rollout, SitePolicy& policy, const Arguments& arguments,
                         const Strings& table_notes) {
  Output output(arguments);
  policy.add_changes(rollout);
  policy.print(output,
               with_table_notes(rollout_report(rollout, output.layout(), policy.compliance()),
                                table_notes, output.layout()),
               /*document_has_it=*/true);
  return policy.conclude(status_for(rollout, arguments));
}

ExitStatus diff_sides(const FleetInput& before, const FleetInput& after, const Strings& damage,
                      SitePolicy& policy, const Arguments& arguments) {
  const auto criteria = policy.with_thresholds(criteria_from(arguments, {}));
  auto table_notes = before.table_notes;
  for (const auto& note : after.table_notes) add_once(table_notes, note);
  if (before.is_fleet_of_runs() || after.is_fleet_of_runs()) {
    auto rollout = compare_fleets(before.summaries, after.summaries, criteria);
    rollout.damage = damage;
    if (!rollout.nodes.empty()) return print_rollout(rollout, policy, arguments, table_notes);
    if (before.is_large || after.is_large) {
      throw InputError(fmt::format(
          "the two sides have no node in common: Old has {}, and New has {}. To compare different "
          "nodes, give both to 'gpulife show'.",
          host_ranges(rollout.only_old, 60), host_ranges(rollout.only_new, 60)));
    }
  }
  SummaryStore store;
  return report(compare(store.add_all(before.records), store.add_all(after.records), criteria),
                policy, arguments, table_notes);
}

ExitStatus diff_records(const Arguments& arguments) {
  SitePolicy policy(arguments);
  const auto& operands = arguments.operands;
  SummaryStore store;
  if (operands.size() == 2) {
    const auto before = read_chosen({operands[0]}, store, arguments);
    auto after = read_chosen({operands[1]}, store, arguments);
    policy.judge(after);
    print_aside({unnamed_rows_note(before.summaries, after.summaries),
                 unnamed_rows_note(after.summaries, before.summaries)});
    auto damage = before.damage;
    damage.insert(damage.end(), after.damage.begin(), after.damage.end());
    // First, since it may be why the sides have nothing in common.
    const auto reading = report_damage(damage, ExitStatus::fine);
    return std::max(reading, diff_sides(before, after, damage, policy, arguments));
  }
  auto records = operands.size() == 1 ? load_records(operands[0]) : Records();
  if (records.size() != 1 || records[0].kind != record_kind::ab) {
    throw InputError(fmt::format(
        "'diff' compares two results, but was given {}. Save each with 'gpulife -o FILE', and then "
        "type 'gpulife diff OLD NEW'. Only a record of 'ab' needs no second one.",
        operands.size()));
  }
  if (arguments.has("policy"))
    throw InputError("--policy is for the records of nodes, not of 'ab'. Use --threshold instead.");
  auto& both = records[0];
  if (!row_choice_from(arguments).apply_to(both)) reject_choice(arguments);
  both = redacted_if_asked(std::move(both), arguments);
  if (compares_drivers(both)) return print_drivers(both, arguments);
  return report(
      compare_sides(both, criteria_from(arguments, paired_criteria(both.settings)), store), policy,
      arguments);
}

}  // namespace

Command diff_command() {
  const Flags own{
      with_help("threshold", fmt::format("the smallest change that counts (default: {}; for a "
                                         "record of 'ab', what that run used)",
                                         format_percent(diff_threshold))),
      with_help("min-delta",
                fmt::format("the smallest change in time that counts (default: {}; for probes {}; "
                            "for a record of 'ab', what that run used)",
                            time_word(diff_min_delta), time_word(diff_probe_min_delta)))};
  return {.name = "diff",
          .operands = "OLD NEW",
          .summary = "compare two saved results, or a fleet node by node",
          .examples = {{{"Compare two records that were saved with -o",
                         "gpulife diff before.json after.json"},
                        {"Compare a fleet before and after a driver update",
                         "gpulife diff before/ after/"},
                        {"In a script, pass only if a slowdown of 10% is ruled out",
                         "gpulife diff before.json after.json --threshold 10% --strict"},
                        {"Write a ticket for the vendor",
                         "gpulife diff before.json after.json --format markdown > ticket.md"}}},
          .statuses = {{"0", "nothing was shown to be slower"},
                       {"1",
                        "NEW is slower, fails or breaks the --policy; with --strict, also an "
                        "inconclusive answer"},
                       {"2", "wrong usage, an unreadable file, or the two have nothing in common"},
                       {"3", "in a record of 'ab --driver', a driver was not measured"}},
          .flags = flags_of({{"Common flags", "threshold strict steps"},
                             {"Rows", "nodes gpus backend"},
                             {"Other flags", "min-delta policy redact"}},
                            row_flags(own)),
          .run = diff_records};
}

}  // namespace gpulife
