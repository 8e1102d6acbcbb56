#include <fmt/core.h>

#include <algorithm>

#include "features/diff/driver_sides.hpp"
#include "features/diff/ticket_view.hpp"
#include "record/privacy/secrets.hpp"
#include "record/text/series_text.hpp"
#include "support/shell.hpp"

// A record does not keep its command line, so the commands are made from what its series did.
namespace gpulife {
namespace {

// Empty if they are the first ones, which a count chooses too.
std::string devices_text(const Series& series) {
  Strings indices;
  bool are_first = !series.condition.device;
  for (const auto& device : series.devices) {
    are_first &= device.index == std::ssize(indices);
    indices.push_back(std::to_string(device.index));
  }
  return are_first ? "" : join(indices, ",");
}

std::string work_flags(const Series& series) {
  const Condition usual;
  const auto& work = series.condition;
  const auto unless_usual = [&](auto Condition::*member) {
    return work.*member == usual.*member ? "" : fmt::format("{}", work.*member);
  };
  return flag_text("gpus", series.gpus == 0 ? "" : std::to_string(series.gpus)) +
         flag_text("cache", unless_usual(&Condition::cache)) + flag_text("context", work.context) +
         flag_text("processes", unless_usual(&Condition::processes)) +
         flag_text("buffer-size", unless_usual(&Condition::buffer_bytes)) +
         flag_text("source", work.source) + flag_text("build-options", work.build_options) +
         (work.hide ? "" : " --no-hide");
}

// The command up to the flags that say where the result goes. `runs` may be empty.
std::string measuring_command(const SeriesSummary& run, std::string runs) {
  const auto& record = *run.record->whole;
  const auto& series = *run.whole;
  auto text = trim("gpulife " + shell_word(record.kind.text()) + " " +
                   (record.kind == record_kind::probe ? shell_word(run.record->probe) : ""));
  if (runs.empty() && record.kind == record_kind::trace)
    runs = std::to_string(series.samples.size());
  if (!series.condition.program.empty()) {
    return text + flag_text("until", fact(record.settings, setting_key::until)) +
           flag_text("prepare", fact(record.settings, setting_key::command_prepare)) +
           flag_text("runs", runs);
  }
  const bool is_only_platform =
      series.platform == backend_title(series.backend) || series.facts.contains(driver_given_as);
  return text + flag_text("backend", series.backend) +
         flag_text("platform", is_only_platform ? "" : series.platform) +
         flag_text("device-type", runs_on_cpu(series) ? "cpu" : "") +
         flag_text("devices", devices_text(series)) +
         (series.condition.memory == "managed" ? " --managed" : "") +
         (record.kind == record_kind::run || record.kind == record_kind::ab ? work_flags(series)
                                                                            : "") +
         flag_text("runs", runs);
}

std::string paired_command(const Match& match, const std::string& limits, const std::string& runs) {
  auto text = measuring_command(*match.old_runs[0], runs);
  for (const auto* run : {match.old_runs[0], match.new_runs[0]}) {
    const auto& side = run->whole->side;
    if (side != "a" && side != "b") continue;
    if (const auto driver = fact(run->whole->facts, driver_given_as); !driver.empty()) {
      text += flag_text("driver", driver);
      continue;
    }
    text += flag_text(side + "-command", fact(run->record->whole->settings, "command_" + side));
    for (const auto& [name, value] : run->kind->condition.environment)
      text += flag_text(side, name + "=" + value.value_or(""));
  }
  const auto& run = *match.old_runs[0];
  const auto program = fact(run.record->whole->settings, "command_a");
  const bool of_drivers = run.whole->facts.contains(driver_given_as);
  return text + limits + (of_drivers && !program.empty() ? " -- " + program : "");
}

// With the variables that differ between the sides, as this one had them.
std::string side_command(const SeriesSummary& run, const Record& record,
                         const Comparison& comparison, const char* directory,
                         const std::string& runs) {
  std::string text;
  for (const auto& [name, value] : record.node.environment) {
    const FactKey key{FactScope::variable, name};
    if (is_shell_name(name) &&
        std::ranges::count(comparison.differences, key, &Difference::key) > 0)
      text += name + "=" + shell_word(value) + " ";
  }
  const auto program = fact(record.settings, setting_key::command);
  return text + measuring_command(run, runs) + " -o " + directory +
         (program.empty() ? "" : " -- " + program);
}

std::string criteria_flags(const Criteria& criteria) {
  const auto usual = criteria.paired ? paired_criteria() : Criteria();
  std::string text;
  if (criteria.threshold != usual.threshold)
    text += fmt::format(" --threshold {:g}%", criteria.threshold * 100);
  if (criteria.min_delta != usual.min_delta)
    text += fmt::format(" --min-delta {:g}ms", criteria.min_delta * 1000);
  return text;
}

// One command for `ab`. For `diff` there is one for each side, and one that compares them.
Strings repeating_commands(const Comparison& comparison, const Match& match,
                           const std::string& runs) {
  const auto& before = *match.old_runs.back();
  const auto& after = match.new_runs.empty() ? before : *match.new_runs.back();
  const auto can_be_repeated = [&](const SeriesSummary& run) {
    return run.whole != nullptr && !run.kind->from_table &&
           (comparison.criteria.paired || run.kind->condition.program.empty() ||
            run.record->whole->settings.contains(setting_key::command));
  };
  if (!can_be_repeated(before) || !can_be_repeated(after)) return {};
  const auto limits = criteria_flags(comparison.criteria);
  if (comparison.criteria.paired)
    return match.new_runs.empty() ? Strings() : Strings{paired_command(match, limits, runs)};
  const auto command = [&](const SeriesSummary& run, const SeriesSummary& other,
                           const char* folder) {
    // A driver that did not start has no devices to make the flags from.
    const auto& like = run.kind->gpus == 0 && other.kind->gpus > 0 ? other : run;
    return side_command(like, *run.record->whole, comparison, folder, runs);
  };
  return {command(before, after, "old/"), command(after, before, "new/"),
          "gpulife diff old new" + limits};
}

}  // namespace

const SeriesComparison& leading_series(const Comparison& comparison) {
  const auto& worst = *std::ranges::max_element(comparison.series, {}, [](const auto& series) {
    return std::pair(series.answer(), series.failure_change);
  });
  const bool is_worse = worst.answer() == Answer::regression;
  const auto change =
      largest_change(comparison.series, is_worse ? Verdict::slower : Verdict::faster);
  if (!change || answer_of(worst.failure_change) == worst.answer()) return worst;
  return *std::ranges::find_if(comparison.series, [&](const SeriesComparison& each) {
    return each.match.new_runs == change->runs && &each.kind() == change->kind;
  });
}

Strings sampling_commands(const Comparison& comparison, const SeriesComparison& series, int runs) {
  const auto commands = repeating_commands(comparison, series.match, std::to_string(runs));
  // The record does not keep a secret, so a command that needs one would not run.
  return has_withheld_part(join(commands, " ")) ? Strings() : commands;
}

List how_to_repeat(const Comparison& comparison) {
  if (comparison.series.empty()) return {};
  const auto& match = leading_series(comparison).match;
  const auto commands = repeating_commands(comparison, match, "");
  if (commands.empty()) return {};
  // The table may have other series, which these commands do not measure.
  const auto title =
      "To reproduce it" +
      (comparison.series.size() > 1 ? " on " + series_name(*match.old_runs.back()->kind) : "");
  if (comparison.criteria.paired) return {title, {{"Measure both sides in turn:", "", commands}}};
  const auto step = [](const char* when, std::size_t times, const std::string& command) {
    return ListItem{
        fmt::format("{} the change{}:", when, times > 1 ? fmt::format(", {} times", times) : ""),
        "",
        {command}};
  };
  return {title,
          {step("Before", match.old_runs.size(), commands[0]),
           step("After", match.new_runs.size(), commands[1]),
           {"Compare:", "", {commands[2]}}}};
}

}  // namespace gpulife
