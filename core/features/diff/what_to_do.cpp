#include "features/diff/what_to_do.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "compare/drivers.hpp"
#include "compare/summaries/run_facts.hpp"
#include "features/diff/cause_text.hpp"
#include "features/diff/comparison_text.hpp"
#include "features/diff/ticket_view.hpp"

namespace gpulife {
namespace {

constexpr const char* next_step_title = "What to do";
constexpr const char* how_to_report =
    "For a ticket to the vendor, add --format markdown --redact to this command.";

// A side that loses a little and gains more must not be rejected for the loss alone.
std::string larger_gain_text(const Comparison& comparison) {
  const auto loss = largest_change(comparison.series, Verdict::slower);
  const auto gain = largest_change(comparison.series, Verdict::faster);
  if (!loss || !gain || -gain->judgement.delta() <= loss->judgement.delta() ||
      std::ranges::count(comparison.series, FailureChange::now_fails,
                         &SeriesComparison::failure_change) > 0)
    return {};
  return fmt::format("Weigh the loss against a larger gain {}: {}{}.", with_new_side(comparison),
                     change_text(gain->judgement), on_series(*gain, comparison));
}

// The series with the largest doubt, which the answer names; null if no time is open.
const SeriesComparison* most_open_series(const Comparison& comparison) {
  const SeriesComparison* found = nullptr;
  std::tuple<bool, bool, double> largest;
  for (const auto& series : comparison.series) {
    for (const auto& each : series.judgements) {
      const std::tuple doubt(!each.is_comparable(), each.measure != Measure(Column::total),
                             each.bound());
      if (each.cause == InconclusiveCause::none || (found != nullptr && doubt <= largest)) continue;
      found = &series;
      largest = doubt;
    }
  }
  return found;
}

// One step for each cause of that series' open verdicts.
std::vector<ListItem> steps_to_settle(const Comparison& comparison) {
  if (comparison.series.empty()) return {};
  const auto has = [&](FailureChange change) {
    return std::ranges::count(comparison.series, change, &SeriesComparison::failure_change) > 0;
  };
  if (has(FailureChange::may_fail_more))
    return {{"Measure both sides again, with a larger --runs."}};
  const auto* series = most_open_series(comparison);
  if (series == nullptr && comparison.is_first_run_slower()) return {};
  if (series == nullptr || has(FailureChange::still_fails)) {
    return {{comparison.series[0].kind().condition.program.empty()
                 ? "Run 'gpulife doctor' on the node, to see why it fails or has no times."
                 : "Make the program work on both sides, and measure again."}};
  }
  std::vector<ListItem> steps;
  const auto causes = open_causes(*series);
  for (const auto& [hardest, titles] : causes) {
    const auto runs = runs_to_settle(*hardest, *series);
    const auto commands = runs ? sampling_commands(comparison, *series, *runs) : Strings();
    auto text = advice_for(*hardest, *series, comparison.criteria);
    if (commands.size() == 1) text = "take more samples";
    if (commands.size() > 1)
      text = "take more samples before and after the change, and compare them";
    text =
        causes.size() == 1 ? capitalised(text) : fmt::format("{}: {}", spoken_list(titles), text);
    steps.push_back({text + (commands.empty() ? "." : ":"), "", commands});
  }
  return steps;
}

// What to undo, where the records say so. On other hardware there is nothing to undo.
Strings steps_after_regression(const Comparison& comparison) {
  const auto change = largest_change(comparison.series, Verdict::slower);
  const auto& match = leading_series(comparison).match;
  const auto& before = *match.old_runs.back();
  const auto& after = match.new_runs.empty() ? before : *match.new_runs.back();
  // Two versions of a driver may spell one device differently.
  const bool is_same_hardware =
      before.node() == after.node() &&
      (before.kind->device == after.kind->device || after.kind->gpus == 0 || after.kind->on_cpu);
  if (!is_same_hardware)
    return {"The hardware may explain it. To test a change, measure one node before and after."};
  // A driver brings its own compiler, so the two are undone together.
  const auto is_of_driver = [&](const Difference& each) {
    return is_driver_version(each.key, after) || each.key == FactKey{FactScope::run, "compiler"};
  };
  const auto causes = change ? likely_causes(comparison, *change) : std::vector<Difference>();
  const bool is_only_driver = change ? !causes.empty() && std::ranges::all_of(causes, is_of_driver)
                                     : comparison.failed == nullptr;
  if (is_only_driver && !before.driver.empty() && !after.driver.empty() &&
      before.driver != after.driver) {
    return {
        fmt::format("Go back to driver {}, and measure again to confirm the cause.", before.driver),
        how_to_report};
  }
  if (causes.size() == 1) return {"Undo the likely cause, and measure again to confirm it."};
  if (!causes.empty()) return {"Undo the likely causes one at a time, and measure after each."};
  return {fmt::format("To find the cause, run 'gpulife doctor{}' on the node.",
                      after.kind->condition.program.empty() ? "" : " -- PROGRAM")};
}

std::string step_after_no_regression(const Comparison& comparison) {
  if (comparison.criteria.paired && comparison.answer() == Answer::improvement)
    return "Choose B, if it suits the rest of your work as well.";
  if (std::ranges::count(comparison.differences, findings_fact, &Difference::key) > 0)
    return "Read the findings of each side with 'gpulife show FILE'.";
  if (!unseen_calls_text(comparison).empty())
    return "To see what the tracer missed, run 'gpulife show FILE' on that trace.";
  return "Nothing, for what was compared.";
}

// What the verdicts say of later starts, if nothing but a first build is slower; otherwise empty.
std::string warm_starts_text(const Comparison& comparison) {
  bool is_first_build_slower = false;
  bool is_open = false;
  bool is_same = true;
  for (const auto& series : comparison.series) {
    const auto* total = judgement_of(series.judgements, Column::total);
    if (total == nullptr || series.failure_change != FailureChange::works ||
        series.kind().condition.cache == "cold")
      return {};
    for (const auto& each : series.judgements) {
      if (each.verdict != Verdict::slower) continue;
      if (!is_first_build(each.measure)) return {};
      is_first_build_slower = true;
    }
    is_open |= total->verdict == Verdict::inconclusive;
    is_same &= total->verdict == Verdict::same && !total->seems_faster();
  }
  if (!is_first_build_slower) return {};
  if (is_open) return "have no verdict yet";
  return is_same ? "are the same" : "are not";
}

// Who keeps the compile cache may lose nothing with these drivers.
Strings first_build_trade_offs(const DriverComparison& drivers) {
  std::map<std::string, Strings> names;
  for (const auto* driver : drivers.compared()) {
    const auto warm = warm_starts_text(*driver->comparison);
    if (!warm.empty()) names[warm].push_back(driver->name);
  }
  Strings texts;
  for (const auto& [warm, alike] : names) {
    texts.push_back(
        fmt::format("With {}, a first build is slower, but starts with a warm cache {}.",
                    spoken_list(alike), warm));
  }
  return texts;
}

// Only the baseline is compared with each, so the good versions have no order among themselves.
std::string choice_text(const DriverComparison& drivers) {
  const auto& baseline = drivers.baseline()->name;
  Strings better;
  Strings equal{baseline};
  bool is_all_known = true;
  for (const auto* driver : drivers.compared()) {
    if (driver->is(Answer::regression)) {
      is_all_known &= larger_gain_text(*driver->comparison).empty();
    } else if (!driver->comparison->is_settled()) {
      is_all_known = false;
    } else {
      (driver->is(Answer::same) ? equal : better).push_back(driver->name);
    }
  }
  if (!better.empty()) {
    return fmt::format("Choose {}: {} better than {}.", spoken_list(better, "or"),
                       better.size() == 1 ? "it does" : "each does", baseline);
  }
  if (equal.size() > 1) {
    return fmt::format("Choose {}: no slowdown that matters was found.", spoken_list(equal, "or"));
  }
  return is_all_known ? fmt::format("Choose {}.", baseline)
                      : fmt::format("Keep {} for now.", baseline);
}

}  // namespace

List what_to_do(const Comparison& comparison) {
  List list{.title = next_step_title};
  if (comparison.series.empty()) return list;
  if (const auto gain = larger_gain_text(comparison); !gain.empty()) {
    list.add({gain});
  } else if (comparison.answer() == Answer::regression) {
    list.add(comparison.criteria.paired ? Strings{"Choose A."}
                                        : steps_after_regression(comparison));
  } else if (comparison.is_settled()) {
    list.add({step_after_no_regression(comparison)});
  } else {
    list.items = steps_to_settle(comparison);
  }
  if (comparison.first_runs) list.add({"To compare first runs, undo their work with --prepare."});
  return list;
}

List what_to_do(const DriverComparison& drivers) {
  List list{.title = next_step_title};
  const auto compared = drivers.compared();
  if (compared.empty()) return list;
  list.add({choice_text(drivers)});
  list.add(first_build_trade_offs(drivers));
  for (const auto* driver : compared) {
    const auto gain = larger_gain_text(*driver->comparison);
    if (!gain.empty()) list.add({gain});
  }
  const auto open = std::ranges::find_if(compared, [](const ComparedDriver* each) {
    return !each->is(Answer::regression) && !each->comparison->is_settled();
  });
  const auto steps =
      open == compared.end() ? std::vector<ListItem>() : steps_to_settle(*(*open)->comparison);
  if (!steps.empty()) {
    auto& step = list.items.emplace_back(steps[0]);
    if (compared.size() > 1) step.text = (*open)->name + " has no verdict yet. " + step.text;
  }
  if (std::ranges::any_of(
          compared, [](const auto* each) { return each->comparison->first_runs.has_value(); }))
    list.add({"To compare first builds, give --source in place of the program."});
  if (drivers.answer() == Answer::regression) list.add({how_to_report});
  return list;
}

}  // namespace gpulife
