#include "features/faster/remedies_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "compare/compare_tuning.hpp"
#include "compare/summaries/summary.hpp"
#include "features/run/public.hpp"
#include "features/trace/public.hpp"
#include "findings/evidence.hpp"
#include "findings/trace_tuning.hpp"
#include "record/text/failure_text.hpp"
#include "support/shell.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string doctored_program(const Record& record) {
  return record.series.empty() ? "The program" : record.series[0].condition.program;
}

bool is_left_open(const RemedyTrial& trial) {
  // A program that fails now and then by itself may have done so with the remedy too.
  if (trial.result == remedy_result::fails)
    return trial.baseline != nullptr && failed_samples(*trial.baseline) > 0;
  return is_unsettled(trial.result);
}

std::string times_of_trial(const RemedyTrial& trial) {
  const auto against = [](double after, double before) {
    return fmt::format("{} against {}", format_duration(after), format_duration(before));
  };
  auto text = against(trial.after(), trial.before());
  if (trial.part_before() > 0 && trial.part_after()) {
    text = fmt::format("{}: {}; whole run: {}", trial.part,
                       against(*trial.part_after(), *trial.part_before()), text);
  }
  return fmt::format("{}, {}", text, counted(counted_samples(*trial.series), "pair"));
}

Paragraph failure_headline(const Record& record, const Sample& failure) {
  const auto program = doctored_program(record);
  if (failure.status == status::interrupted)
    return {"Interrupted before any remedy was tried.", Tone::warning};
  if (failure.metrics.contains(metric_key::ready_not_seen)) {
    return {
        fmt::format("No advice, since the first kernel of {} was not seen. {} Leave out --until, "
                    "or give it output:REGEX or port:N.",
                    program, join(not_seen_in(record), " ")),
        Tone::warning};
  }
  std::string next = "The doctor needs a program that works in every run.";
  if (possible_cause_of_failure(record) != nullptr) {
    next = "The fix is below.";
  } else if (failure.status == status::timeout && !record.settings.contains(setting_key::until)) {
    next =
        "If it is not meant to end, say with --until when it is ready. If it is only slow, raise "
        "--budget or --timeout.";
  } else if (record.settings.contains(setting_key::until) && failure.status != status::crash) {
    next = fmt::format("Check that it works, and that it reaches --until {} in the time given.",
                       shell_word(record.settings.at(setting_key::until)));
  }

  const auto seen = bad_endings_text(record, 1);
  return {fmt::format("No advice, since a run of {} went wrong: {}. {}{}", program,
                      failure_text(failure), seen.empty() ? "" : seen + " ", next),
          Tone::bad};
}

// Empty unless one named part is most of a run that is long enough to notice.
std::string dominant_part_text(const Record& record, const RemedyTrials& trials) {
  const auto* run = run_as_left(record, trials);
  if (run == nullptr) return {};
  double whole = 0;
  std::map<std::pair<std::string, std::string>, double> named;
  for (const auto& part : run->start.account()) {
    whole += part.seconds;
    const bool is_own = part.process.empty() || part.process == run->start.process;
    if (part.kind != startup_kind::unexplained && part.name != smaller_parts)
      named[{is_own ? part.kind : fmt::format("{}, in {}", part.kind, part.process), part.name}] +=
          part.seconds;
  }
  for (const auto& [part, seconds] : named) {
    if (2 * seconds <= whole || seconds < trace_tuning::noticeable_seconds) continue;
    return fmt::format("{} spends {} of its {} in one part: {} ({}).", doctored_program(record),
                       format_duration(seconds), format_duration(whole), part.second, part.first);
  }
  return {};
}

Paragraph gain_headline(const Record& record, const RemedyTrials& trials) {
  const auto program = doctored_program(record);
  const auto open = static_cast<std::size_t>(std::ranges::count_if(trials.others, is_left_open));
  const char* more =
      open > 0 ? " More may be possible: not every remedy was tested long enough." : "";
  const bool is_start = record.settings.contains(setting_key::until);
  if (trials.rests_on_parts) {
    const double gain = trials.before - trials.after;
    // The time that this leaves is an estimate, which would differ from the table's measured one.
    return {fmt::format("{} can save about {} of its {} of {} ({}).{}", program,
                        format_duration(gain), is_start ? "start" : "run",
                        format_duration(trials.before), format_percent(gain / trials.before), more),
            Tone::good};
  }
  if (!trials.winners.empty()) {
    const bool is_chained = trials.winners.size() > 1 && trials.winners[0].batch == 0 &&
                            (!trials.together || trials.together->result != remedy_result::helps);
    return {
        fmt::format(
            "{} can {} in {} instead of {}: {} times as fast.{}{}", program,
            is_start ? "start" : "run", format_duration(trials.after),
            format_duration(trials.before), format_factor(ratio_of(trials.before, trials.after)),
            is_chained ? " Each remedy is proven, but these two times are from different trials."
                       : "",
            more),
        Tone::good};
  }
  if (trials.winners_withdrawn) {
    return {fmt::format("No advice for {}: some remedies helped one by one, but together {}.",
                        program, loss_of_remedy(*trials.together, record)),
            Tone::warning};
  }
  if (!trials.conditional.empty()) {
    return {fmt::format("No gain for {} is safe for every job, but {} helped on this input.{}",
                        program, counted(trials.conditional.size(), "setting"),
                        open > 0 ? " Not every remedy was tested long enough." : ""),
            Tone::strong};
  }
  if (record.interrupted) return {"Interrupted before any remedy was proven.", Tone::warning};
  if (open > 0) {
    return {fmt::format("No gain is proven for {}, but not every remedy was tested long enough. "
                        "Raise --budget, or use a quieter machine.",
                        program),
            Tone::warning};
  }
  const bool all_tried = std::ranges::none_of(trials.others, [](const RemedyTrial& trial) {
    return trial.result == remedy_result::not_applicable;
  });
  const char* rest = all_tried ? "" : " But see what was not tried.";
  if (const auto largest = dominant_part_text(record, trials); !largest.empty())
    return {fmt::format("{} The doctor has no remedy for that.{}", largest, rest), Tone::strong};
  const char* without_gain =
      not_seen_in(record).empty() ? "Nothing to gain for " : "No gain is proven for ";
  return {fmt::format("{}: {}.{}", without_gain + program,
                      std::ranges::any_of(trials.others, &RemedyTrial::baseline)
                          ? "no remedy that was tried can be advised"
                          : "no remedy fits what its trace shows",
                      rest),
          Tone::strong};
}

// A program that skips work which is already done shows that work only in its first run.
std::string first_run_text(const Record& record) {
  const auto first = parse_number(fact(record.settings, first_run_setting));
  if (!first || record.series.empty()) return {};
  const auto baseline = std::ranges::find(record.series, trial_kind::baseline, &Series::trial);
  const auto later =
      median_of(baseline == record.series.end() ? record.series[0] : *baseline, Column::total);
  if (!later || !first_run_margin.is_exceeded(*later, *first)) return {};
  return fmt::format(
      " That is true of repeated runs. The very first run took {}. To time first runs, give "
      "--prepare a command that deletes what a run leaves behind.",
      format_duration(*first));
}

}  // namespace

const Sample* run_as_left(const Record& record, const RemedyTrials& trials) {
  const Series* traced = trials.winners.empty() ? record.series.data() : nullptr;
  for (const auto& series : record.series) {
    if (series.trial == trial_kind::attribution) traced = &series;
  }
  return traced == nullptr ? nullptr : typical_start(*traced);
}

Paragraph remedies_headline(const Record& record, const RemedyTrials& trials) {
  if (trials.failure != nullptr) return failure_headline(record, *trials.failure);
  auto headline = gain_headline(record, trials);
  headline.text += first_run_text(record);
  if (const auto unseen = not_seen_in(record); !unseen.empty())
    headline.text +=
        " Part of its start was not seen, so a remedy may be missing. " + join(unseen, " ");
  // A program can end well although one of its processes has crashed.
  if (const auto crash = bad_endings_text(record); !crash.empty())
    return {crash + " " + headline.text, Tone::bad};
  return headline;
}

std::string loss_of_remedy(const RemedyTrial& trial, const Record& record) {
  const auto result = trial.result;
  const auto times = times_of_trial(trial);
  if (const auto* failed = first_failure(*trial.series))
    return "a run with it went wrong: " + failure_text(*failed);
  if (result == remedy_result::changes_output) return "the output changed: " + trial.detail;
  if (result == remedy_result::changes_work) return "the work changed: " + trial.detail;
  if (result == remedy_result::no_gain)
    return fmt::format("no gain{} ({})", trial.detail.empty() ? "" : ": " + trial.detail, times);
  if (result == remedy_result::slower) return fmt::format("slower ({})", times);
  if (result == remedy_result::helps) return fmt::format("it helped at first ({})", times);
  if (result == remedy_result::unclear) return fmt::format("no clear result ({})", times);
  if (result == remedy_result::too_small) return "it could save less than 3% of the time";
  if (result != remedy_result::no_time) return trial.detail;
  return record.interrupted ? "interrupted" : "no time was left. Raise --budget";
}

std::string gain_of_remedy(const RemedyTrial& trial) {
  const auto took = [](const std::string& what, double after, double before) {
    return fmt::format("{} took {} instead of {}", what, format_duration(after),
                       format_duration(before));
  };
  if (!trial.part_saves) return took("a run", trial.after(), trial.before());
  return fmt::format("it saves {} of a run of {}, since {}", format_duration(*trial.part_saves),
                     format_duration(trial.before()),
                     took(fmt::format("the part that it acts on ({})", trial.part),
                          trial.part_after().value_or(0), trial.part_before().value_or(0)));
}

std::string cost_of_remedy(const RemedyTrial& trial) {
  auto text = trial.cost;
  const auto& samples = trial.series->samples;
  if (!trial.has_own_cache || samples.empty()) return text;
  const double first = samples[0].total_seconds.value_or(0);
  text += fmt::format(" The first start, which fills the cache, took {}.", format_duration(first));
  const double gain = trial.saves();
  if (first <= trial.before() || gain <= 0) return text;
  return text + fmt::format(" It pays after {} starts that use the same cache.",
                            1 + std::ceil((first - trial.before()) / gain));
}

}  // namespace gpulife
