#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "comparison_output.hpp"
#include "model/record_store.hpp"
#include "report/comparison_text.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

[[noreturn]] void explain_nothing_in_common(const Comparison& comparison) {
  Strings caches;
  std::size_t table_rows = 0;
  for (const auto* side : {&comparison.only_old, &comparison.only_new}) {
    for (const auto& group : *side) {
      add_once(caches, group[0].series->condition.cache);
      table_rows += group[0].record->is_table() ? 1U : 0U;
    }
  }
  std::string advice = "Measure both sides with the same flags.";
  if (table_rows > 1) advice = "Pick a table's row with FILE:MACHINE.";
  if (caches.size() > 1)
    advice =
        "Cold builds are never compared with cached ones: measure both sides with the same "
        "--cache.";
  auto partnerless = caveats(comparison);
  partnerless.resize(std::min<std::size_t>(partnerless.size(), 6));
  throw InputError(
      fmt::format("the two sides have no series in common. {} {}", advice, join(partnerless, " ")));
}

ExitStatus report(const Comparison& comparison, const Arguments& arguments) {
  if (comparison.series.empty()) explain_nothing_in_common(comparison);
  return print_comparison(comparison, arguments);
}

ExitStatus diff_records(const Arguments& arguments) {
  const auto criteria = criteria_from(arguments, {});
  const auto& operands = arguments.operands;
  const bool usable = operands.size() == 1 || operands.size() == 2;
  const auto old_records = usable ? load_records(operands[0]) : Records();
  if (operands.size() == 2) {
    const auto new_records = load_records(operands[1]);
    return report(compare(runs_of(old_records), runs_of(new_records), criteria), arguments);
  }
  if (old_records.size() != 1 || old_records[0].kind != "ab") {
    throw InputError("'diff' takes two results, OLD and NEW, or one record saved by 'gpulife ab'.");
  }
  const auto& both = old_records[0];
  return report(compare(side_of(both, "a"), side_of(both, "b"),
                        criteria_from(arguments, paired_criteria(both.settings))),
                arguments);
}

}  // namespace

Command diff_command() {
  return {.name = "diff",
          .operands = "OLD NEW",
          .summary = "compare saved results: records, tables or directories",
          .flags = {"threshold", "min-delta", "steps", "format"},
          .formats = {"table", "markdown", "csv", "json", "html"},
          .run = diff_records};
}

}  // namespace gpulife
