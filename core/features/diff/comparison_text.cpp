#include "features/diff/comparison_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "compare/drivers.hpp"
#include "compare/summaries/run_facts.hpp"
#include "features/diff/cause_text.hpp"
#include "features/diff/diff_tuning.hpp"
#include "features/diff/first_build_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// The answer in a sentence.
struct AnswerText {
  std::string text;
  std::vector<Change> told;  // The changes whose times it gives.
  bool begins_with_new_side = false;
};

std::string largest_change_text(const Change& change, const Comparison& comparison) {
  const auto verdict = change.judgement.verdict;
  const auto affected = std::ranges::count_if(comparison.series, [&](const auto& series) {
    return largest_change(series.judgements, verdict) != nullptr;
  });
  return change_text(change.judgement) + on_series(change, comparison) +
         (affected > 1 ? fmt::format(". {} of {} series are {}", affected, comparison.series.size(),
                                     name_of(verdict))
                       : "");
}

// The measures that `wanted` accepts, the one with the most `seconds` first.
template <class Wanted, class Seconds>
std::vector<Change> ranked_measures(const Comparison& comparison, Wanted wanted, Seconds seconds) {
  std::vector<Change> found;
  for (const auto& series : comparison.series) {
    for (const auto& judgement : series.judgements) {
      if (wanted(judgement)) found.push_back(series.change(judgement));
    }
  }
  sort_descending_by(found, [&](const Change& each) {
    return std::pair(each.judgement.measure != Measure(Column::total),
                     std::abs(std::invoke(seconds, each.judgement)));
  });
  return found;
}

std::vector<Change> open_because(const Comparison& comparison, InconclusiveCause cause) {
  return ranked_measures(
      comparison, [&](const Judgement& each) { return each.cause == cause; }, &Judgement::delta);
}

// "Exit may be up to 31% slower on CUDA, 1 GPU"; empty if noise leaves nothing open.
std::string largest_doubt(const Comparison& comparison) {
  const auto is_open = [](const Judgement& each) {
    return each.verdict == Verdict::inconclusive && std::isfinite(each.bound());
  };
  const auto open = ranked_measures(comparison, is_open, &Judgement::bound);
  if (open.empty()) return {};
  const auto words = verdict_text(open[0].judgement);
  const bool has_size = open[0].judgement.is_comparable() && has_useful_interval(open[0].judgement);
  return fmt::format("{} {}{}{}", title_of(open[0].judgement.measure), has_size ? "may be " : "is ",
                     words, on_series(open[0], comparison));
}

AnswerText single_sample_headline(const Comparison& comparison, std::vector<Change> open) {
  constexpr std::size_t most_told = 2;
  const auto first = open[0];
  std::erase_if(
      open, [&](const Change& each) { return each.runs != first.runs || each.kind != first.kind; });
  // Setup would only repeat its steps.
  if (std::ranges::any_of(open, [](const Change& each) {
        return each.judgement.measure == Measure(Step::context);
      }))
    std::erase_if(open, [](const Change& each) { return is_sum(each.judgement.measure); });
  // So would the time to ready, or the sum of all waits.
  const auto is_sum_of_parts = [](const Change& each) {
    return std::holds_alternative<StartMeasure>(each.judgement.measure) &&
           is_sum(each.judgement.measure);
  };
  if (!std::ranges::all_of(open, is_sum_of_parts)) std::erase_if(open, is_sum_of_parts);
  open.resize(std::min(open.size(), most_told));
  Strings parts;
  for (const auto& each : open) parts.push_back(change_text(each.judgement));
  return {fmt::format("No verdict from single samples, but {}{}.", spoken_list(parts),
                      on_series(first, comparison)),
          open};
}

Strings run_names(const Comparison& comparison) {
  return comparison.criteria.paired ? side_names(comparison)
                                    : Strings{"the old run", "the new run"};
}

std::string other_work_headline(const Comparison& comparison) {
  const auto& difference = comparison.work_difference;
  if (!difference) {
    const auto& match = comparison.series[0].match;
    return fmt::format("No verdict, since the two sides did not do the same work: {} against {}.",
                       series_name(*match.old_runs[0]->kind),
                       series_name(*match.new_runs[0]->kind));
  }
  if (difference->missing.kind == MissingWork::Kind::not_seen)
    return "No verdict, since it is not known whether the two sides did the same work.";
  const auto sides = run_names(comparison);
  return fmt::format("No verdict, since the two sides did not do the same work: {} {}.",
                     sides[difference->new_side_lacks_it ? 1 : 0],
                     missing_work_text(difference->missing));
}

std::string first_runs_text(const Comparison& comparison) {
  const auto& first = comparison.first_runs;
  if (!first) return {};
  const auto sides = side_names(comparison);
  return fmt::format("The first run, which is not counted, took {} with {} and {} with {}.",
                     format_duration(first->old_seconds), sides[0],
                     format_duration(first->new_seconds), sides[1]);
}

AnswerText inconclusive_headline(const Comparison& comparison) {
  if (!open_because(comparison, InconclusiveCause::other_work).empty())
    return {other_work_headline(comparison)};
  for (const auto& series : comparison.series) {
    if (series.failure_change == FailureChange::may_fail_more) {
      return {fmt::format("Inconclusive: {} may fail more often {}: {}.",
                          series_name(series.kind()), with_new_side(comparison),
                          new_failure_text(series))};
    }
    if (series.failure_change == FailureChange::still_fails) {
      return {fmt::format("Inconclusive: {} has not worked on either side: {}.",
                          series_name(series.kind()), new_failure_text(series))};
    }
  }
  if (comparison.failed != nullptr)
    return {
        fmt::format("Inconclusive: the {} fails on both sides.", comparison.failed->kind.name())};
  if (const auto open = open_because(comparison, InconclusiveCause::other_process); !open.empty()) {
    return {fmt::format("Inconclusive: {}, but another process was on the GPU on one side only.",
                        change_text(open[0].judgement)),
            {open[0]}};
  }
  if (const auto open = open_because(comparison, InconclusiveCause::single_sample); !open.empty())
    return single_sample_headline(comparison, open);
  if (comparison.is_first_run_slower())
    return {fmt::format(
        "Inconclusive: {} is much slower in its first run, and no change was found in later ones.",
        side_names(comparison)[1])};
  if (const auto doubt = largest_doubt(comparison); !doubt.empty())
    return {fmt::format("Inconclusive: no change was found, but {}.", doubt)};
  return {"Inconclusive: a series has no times on one side, or on both."};
}

std::string same_headline(const Comparison& comparison) {
  if (comparison.series[0].kind().condition.workload == timed_program) {
    return fmt::format("No change that matters: {} is slower by at most {}.",
                       side_names(comparison)[1], bound_text(comparison.bound()));
  }
  std::optional<double> total;
  for (const auto& series : comparison.series) {
    if (const auto* whole = judgement_of(series.judgements, Column::total))
      total = std::max(total.value_or(diff_tuning::least_told_bound),
                       whole->ratio_bound.value_or(1) - 1);
  }
  return fmt::format(
      "No change that matters: no {} is slower{} by more than {}{}.",
      is_probe(comparison.series[0].kind().condition) ? "time" : "step",
      comparison.criteria.paired ? " " + with_new_side(comparison) : "",
      bound_text(comparison.bound()),
      total ? fmt::format(", nor Total by more than {:.0f}%", std::ceil(*total * 100)) : "");
}

// An answer of "same" rules out only a slowdown.
std::string unproven_gain_text(const Comparison& comparison) {
  const auto gains =
      ranked_measures(comparison, std::mem_fn(&Judgement::seems_faster), &Judgement::delta);
  if (gains.empty() || comparison.answer() != Answer::same) return {};
  return fmt::format("{} seems {} faster{}, which is not proven.",
                     title_of(gains[0].judgement.measure),
                     format_percent(1 - gains[0].judgement.ratio), on_series(gains[0], comparison));
}

std::string listed(const SeriesSummary& run, bool in_short) {
  if (in_short && !run.kind->from_table && !backend_title(run.kind->backend).empty()) {
    return with_commas({backend_title(run.kind->backend), device_count_text(*run.kind),
                        with_commas(work_labels(run.kind->condition))});
  }
  return with_commas({run.kind->from_table ? run.node() : "", series_heading(*run.kind, run.driver),
                      device_count_text(*run.kind)});
}

std::string without_full_stop(std::string text) {
  if (text.ends_with('.')) text.pop_back();
  return text;
}

// The change in the program's own time, unless the answer has already given it.
std::string ready_change_text(const Comparison& comparison, const std::vector<Change>& told) {
  if (comparison.series.empty() || comparison.series[0].judgements.empty()) return {};
  const auto& program = comparison.series[0];
  const auto& ready = program.judgements[0];
  const auto is_it = [&](const Change& each) {
    return each.runs == program.match.new_runs && each.judgement.measure == ready.measure;
  };
  if (!std::holds_alternative<StartMeasure>(ready.measure) || std::ranges::any_of(told, is_it))
    return {};
  return fmt::format("The time to ready went from {} to {}.", format_duration(ready.old_seconds),
                     format_duration(ready.new_seconds));
}

std::string changed_part_text(const Comparison& comparison) {
  if (comparison.series.size() != 1 || comparison.series[0].judgements.empty()) return {};
  const auto& whole = comparison.series[0].judgements[0];
  if (comparison.series[0].kind().condition.workload != timed_program || !whole.changed())
    return {};
  const auto* part = largest_change(comparison.traced, whole.verdict);
  return part == nullptr ? "No single part could be named."
                         : fmt::format("The part that changed most: {}.", change_text(*part));
}

// Empty unless the series has begun or ceased to fail.
std::string failure_headline(const SeriesComparison& series, const Comparison& comparison,
                             bool worse) {
  const auto sides = side_names(comparison);
  const bool paired = comparison.criteria.paired;
  const auto name = series_name(series.kind());
  if (series.match.loss && !series.match.new_runs.empty() && !series.new_failures)
    return fmt::format("Regression: on {}, {}.", backend_title(series.kind().backend),
                       new_failure_text(series));
  if (series.failure_change == FailureChange::now_fails && !series.match.loss &&
      !series.new_failures.lasting) {
    return fmt::format("Regression: {} fails more often {}: {}.", name, with_new_side(comparison),
                       new_failure_text(series));
  }
  if (series.failure_change == FailureChange::now_fails) {
    return fmt::format("Regression: {} {}: {}.", name,
                       paired ? fmt::format("works with {} and fails with {}", sides[0], sides[1])
                              : "worked and now fails",
                       new_failure_text(series));
  }
  if (!worse && series.failure_change == FailureChange::now_works) {
    if (series.new_failures) return fmt::format("Improvement: {} fails less often.", name);
    return fmt::format("Improvement: {} {}.", name,
                       paired ? fmt::format("fails with {} and works with {}", sides[0], sides[1])
                              : "failed and now works");
  }
  return {};
}

AnswerText answer_text(const Comparison& comparison) {
  const auto answer = comparison.answer();
  if (answer == Answer::inconclusive) return inconclusive_headline(comparison);
  if (answer == Answer::same) return {same_headline(comparison)};
  const bool worse = answer == Answer::regression;
  for (const auto& series : comparison.series) {
    if (auto text = failure_headline(series, comparison, worse); !text.empty()) return {text};
  }
  if (comparison.checks == FailureChange::now_fails)
    return {fmt::format("Regression: the {} now fails: {}.", comparison.failed->kind.name(),
                        without_full_stop(failure_text(*comparison.failed)))};
  const auto change = largest_change(comparison.series, worse ? Verdict::slower : Verdict::faster);
  if (!change) return {"Improvement: a check or probe failed, and now passes."};
  const auto subject =
      comparison.criteria.paired
          ? fmt::format("{} is {}", side_names(comparison)[1], name_of(change->judgement.verdict))
          : capitalised(std::string(name_of(answer)));
  return {fmt::format("{}: {}.", subject, largest_change_text(*change, comparison)),
          {*change},
          comparison.criteria.paired};
}

void add_unpaired(Strings& texts, const std::vector<SeriesSummaries>& groups,
                  const std::string& side, bool in_short) {
  Strings names;
  names.reserve(groups.size());
  for (const auto& group : groups) names.push_back(listed(*group[0], in_short));
  if (in_short && names.size() > diff_tuning::most_named_series) {
    names.resize(diff_tuning::most_named_series - 1);
    names.push_back(fmt::format("and {} more series", groups.size() - names.size()));
  }
  if (in_short && !names.empty()) names = {join(names, "; ")};
  for (const auto& name : names)
    texts.push_back(fmt::format("Not compared, since only {} has it: {}.", side, name));
}

}  // namespace

std::string passing_failures_text(const Comparison& comparison) {
  std::array<std::size_t, 2> failed{};
  for (const auto& series : comparison.series) {
    if (series.failure_change != FailureChange::works) continue;
    failed[0] += series.old_failures.failed;
    failed[1] += series.new_failures.failed;
  }
  if (failed[0] + failed[1] == 0) return {};
  const auto sides = side_names(comparison);
  return fmt::format("{} failed in {} and {} in {}, which could be chance.",
                     counted(failed[0], "sample"), sides[0], failed[1], sides[1]);
}

std::string min_delta_text(const Comparison& comparison) {
  const auto& criteria = comparison.criteria;
  const auto probes = std::ranges::count_if(comparison.series, [](const SeriesComparison& each) {
    return is_probe(each.kind().condition);
  });
  if (probes == 0 || criteria.min_delta == criteria.probe_min_delta)
    return format_duration(criteria.min_delta);
  const auto in_probes = format_duration(criteria.probe_min_delta);
  return probes == std::ssize(comparison.series)
             ? in_probes
             : fmt::format("{} (in probes, {})", format_duration(criteria.min_delta), in_probes);
}

std::string new_failure_text(const SeriesComparison& series) {
  const auto& loss = series.match.loss;
  return loss && !series.new_failures ? loss_text(*loss) : failure_text(series.new_failures);
}

std::string unseen_calls_text(const Comparison& comparison) {
  const auto [of_old, of_new] = comparison.calls_not_seen;
  if (!of_old && !of_new) return {};
  return fmt::format("Part of {} was not seen by the tracer, so GPU calls may be missing.",
                     of_old && of_new ? "each side" : run_names(comparison)[of_new ? 1 : 0]);
}

Headline comparison_answer(const Comparison& comparison) {
  const auto answer = comparison.answer();
  const auto first = answer_text(comparison);
  const auto& told = first.told;
  Strings more;
  if (answer == Answer::improvement && !comparison.is_settled()) {
    auto doubt = largest_doubt(comparison);
    if (comparison.is_first_run_slower()) doubt = "its first run is slower";
    more.push_back(
        fmt::format("But {}.", doubt.empty() ? "not everything could be judged" : doubt));
  }
  if (answer == Answer::same && !comparison.only_old.empty())
    more.push_back(fmt::format("That leaves out {} series that only {} has.",
                               comparison.only_old.size(), side_names(comparison)[0]));
  more.insert(more.end(), {ready_change_text(comparison, told), changed_part_text(comparison),
                           first_runs_text(comparison), passing_failures_text(comparison),
                           unproven_gain_text(comparison)});
  if (!told.empty() && told[0].judgement.changed())
    more.push_back(likely_cause_text(comparison, told[0]));
  const auto warnings = std::ranges::find(comparison.differences, findings_fact, &Difference::key);
  if (warnings != comparison.differences.end())
    more.push_back(fmt::format("The findings differ: {} before, {} now.", old_text(*warnings),
                               new_text(*warnings)));
  return {.answer = first.text, .caveats = more, .is_bad = answer == Answer::regression};
}

std::string answer_under_name(const Comparison& comparison, const std::string& new_side) {
  const auto text = comparison_answer(comparison).paragraph().text;
  return answer_text(comparison).begins_with_new_side ? text : new_side + ": " + text;
}

Paragraph comparison_headline(const Comparison& comparison) {
  auto headline = comparison_answer(comparison);
  headline.caveats.push_back(unseen_calls_text(comparison));
  headline.caveats.push_back(untested_half_text(matches_of(comparison)));
  headline.caveats.push_back(first_build_bound_text(comparison));
  headline.caveats.push_back(first_build_caveat(comparison));
  return headline.paragraph();
}

Strings caveats(const Comparison& comparison, bool in_short) {
  auto texts = left_out_note(comparison.left_out);
  std::set<std::string> said;
  const auto say = [&](const std::string& text) {
    if (said.insert(text).second) texts.push_back(text);
  };
  for (const auto& series : comparison.series) {
    const auto& match = series.match;
    if (series.judgements.empty()) continue;
    const auto& old_run = match.old_runs.front();
    const auto& new_run = match.new_runs.front();
    // A short report leaves it to the differences to say so.
    if (!match.exact && (!in_short || old_run->kind->device == new_run->kind->device))
      say("The two sides do not name the same device or platform.");
    if (old_run->node() != new_run->node()) {
      say(fmt::format("This compares across machines: {} against {}.", old_run->node(),
                      new_run->node()));
    }
    if (comparison.criteria.paired || !series.judgements.front().p_value) continue;
    if (match.old_runs.size() == 1 && match.new_runs.size() == 1) {
      say("Each side is one record, so drift between runs cannot be seen, only assumed.");
    } else if (match.old_runs.size() == 1 || match.new_runs.size() == 1) {
      say("One side is one record, so its drift is taken to be that of the other side.");
    }
  }
  add_unpaired(texts, comparison.only_old, side_names(comparison)[0], in_short);
  add_unpaired(texts, comparison.only_new, side_names(comparison)[1], in_short);
  return texts;
}

}  // namespace gpulife
