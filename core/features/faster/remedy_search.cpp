#include "features/faster/remedy_search.hpp"

#include <algorithm>
#include <cmath>

#include "compare/program_trials.hpp"
#include "compare/summaries/summary.hpp"
#include "features/faster/faster_tuning.hpp"
#include "features/faster/remedy_script.hpp"
#include "features/faster/remedy_trials.hpp"
#include "findings/evidence.hpp"
#include "record/note_kind.hpp"
#include "record/text/failure_text.hpp"
#include "support/bisection.hpp"

namespace gpulife {
namespace {

const NoteKind output_varies{
    "output-varies",
    "Some of the program's output varies from run to run. Only the rest was compared."};
const NoteKind plain_run_failed{
    "plain-run-failed", "A run without the remedy on trial went wrong: {}.", {Privacy::message}};

}  // namespace

RemedySearch::RemedySearch(Executor& executor, Record& record, Facts environment, Budget budget,
                           KnownStart start)
    : executor_(executor),
      record_(record),
      environment_(std::move(environment)),
      budget_(budget),
      untouched_(start.timed),
      untouched_seconds_(start.run_seconds),
      best_(std::move(start)) {}

bool RemedySearch::can_go_on() const {
  return !executor_.stop_requested() && RemedyTrials(record_).failure == nullptr;
}

bool RemedySearch::is_worth_trying(const ProgramRemedy& remedy) const {
  const auto criteria = paired_criteria();
  return remedy.seconds_at_stake >=
         std::max(criteria.threshold * best_.program_seconds, criteria.min_delta);
}

double RemedySearch::expected_run_seconds(const ProgramRemedy& remedy) const {
  return best_.run_seconds -
         std::min(remedy.seconds_at_stake, faster_tuning::most_expected_gain * best_.run_seconds);
}

std::size_t RemedySearch::count_to_try(std::span<const ProgramRemedy> remedies) const {
  return static_cast<std::size_t>(std::ranges::count_if(remedies, [&](const auto& remedy) {
    return remedy.obstacle.empty() && is_worth_trying(remedy);
  }));
}

void RemedySearch::try_all(std::span<const ProgramRemedy> remedies) {
  for (std::size_t i = 0; i < remedies.size(); ++i) {
    const auto& remedy = remedies[i];
    const auto later = static_cast<double>(count_to_try(remedies.subspan(i + 1)));
    if (remedy.is_group) {
      try_group(remedy, later);
    } else {
      conclude(attempt(remedy, later));
    }
    const bool is_last_safe_one =
        remedy.only_if.empty() && (i + 1 == remedies.size() || !remedies[i + 1].only_if.empty());
    if (is_last_safe_one) try_together();
    if (RemedyTrials(record_).winners_withdrawn) break;
  }
  if (usual_results_.varies()) record_.notes.push_back(output_varies());
}

// A variable that the program needs can hide another's cost, so harm is narrowed down as a gain is.
void RemedySearch::try_group(const ProgramRemedy& group, double later) {
  Strings suspects;
  for (const auto& change : group.environment) suspects.push_back(change.first);
  while (!suspects.empty()) {
    std::map<Strings, Attempt> attempts;
    const auto cause = narrow_down(suspects, [&](const Strings& some) {
      attempts.emplace(some, attempt(narrowed_to(group, some), later));
      const auto result = attempts.at(some).outcome.result;
      return result == remedy_result::helps || did_harm(result);
    });
    auto last = attempts.at(cause);
    const bool may_have_innocent =
        cause.size() > 1 && std::ranges::any_of(attempts, [](auto& each) {
          return is_unsettled(each.second.outcome.result);
        });
    if (may_have_innocent && last.outcome.result == remedy_result::helps)
      last.outcome.result = remedy_result::unclear;
    conclude(std::move(last));
    std::erase_if(suspects, [&](const std::string& name) { return contains(cause, name); });
  }
}

void RemedySearch::try_together() {
  if (RemedyTrials(record_).winners.size() < 2 || !can_go_on() ||
      2 * (untouched_seconds_ + best_.run_seconds) > seconds_left())
    return;
  Trials pairs{untouched_, best_.timed};
  pairs[1].series.trial = trial_kind::together;
  const auto outcome = compare(pairs, "Trying all that helped together", {budget_, budget_});
  pairs[1].series.facts = facts_of(nullptr, outcome);
  add_to_record(std::move(pairs));
}

// Why the remedy gets no trial; with an empty result if it gets one.
RemedyOutcome RemedySearch::reason_to_skip(const ProgramRemedy& remedy) const {
  if (!is_worth_trying(remedy)) return {remedy_result::too_small};
  if (!remedy.obstacle.empty()) return {remedy_result::not_applicable, remedy.obstacle};
  if (!remedy.held_backend.empty() &&
      !executor_.installation.backends.contains(remedy.held_backend))
    return {remedy_result::not_applicable, "this build lacks its backend"};

  // A cache needs one more run, which fills it.
  const auto pairs = static_cast<double>(faster_tuning::looks[0]);
  const double runs_with_it = pairs + (remedy.is_cache ? 1 : 0) + faster_tuning::runs_per_trace;
  const double least = pairs * best_.run_seconds + runs_with_it * expected_run_seconds(remedy);
  if (!can_go_on() || least > seconds_left()) return {remedy_result::no_time};
  return {};
}

Trial RemedySearch::with_remedy_applied(Trial trial, const ProgramRemedy& remedy) {
  auto& invocation = trial.invocation;
  for (auto [name, value] : remedy.environment) {
    if (value && value->starts_with(own_directory)) {
      const auto parent = remedy.place == DirectoryPlace::nowhere
                              ? Path()
                              : parent_directory(remedy.place, environment_);
      value = scratch_.try_emplace(parent, parent).first->second.new_subdirectory();
    }
    invocation.environment[name] = value;
  }
  invocation.program.command.insert(invocation.program.command.begin(), remedy.wrapper.begin(),
                                    remedy.wrapper.end());
  if (!remedy.held_backend.empty()) {
    invocation.held_open = trial.series.condition.held_open = true;
    invocation.job.plugin = executor_.installation.backends.at(remedy.held_backend);
  }
  trial.series.condition.environment = invocation.environment;
  return trial;
}

RemedySearch::Attempt RemedySearch::attempt(const ProgramRemedy& remedy, double later) {
  Attempt attempt{.remedy = remedy, .outcome = reason_to_skip(remedy)};
  if (!attempt.outcome.result.empty()) return attempt;
  try {
    attempt.changed = with_remedy_applied(best_.timed, remedy);
  } catch (const std::system_error& error) {
    attempt.outcome = {remedy_result::not_applicable, error.what()};
    return attempt;
  }
  attempt.pairs = {best_.timed, attempt.changed};
  attempt.pairs[1].warms_up = remedy.is_cache;
  attempt.pairs[1].series.trial = trial_kind::remedy;
  // This remedy and each later one have a share, and so have the winners together. The time for a
  // traced run, which checks the program's work, is kept in any case.
  const double tracing = faster_tuning::runs_per_trace * expected_run_seconds(remedy);
  const double runs_after = 2 * faster_tuning::usual_pairs * later + faster_tuning::closing_runs;
  const RemedyTime time{budget_.share(1 + later + 1, executor_.now()),
                        budget_.changed_to(budget_.seconds() - tracing),
                        runs_after * best_.run_seconds};
  attempt.outcome = compare(attempt.pairs, "Trying " + remedy.title, time);
  return attempt;
}

// After a run that failed or gave other results, the last run is one without the remedy. So the
// files that the doctor leaves behind are the right ones.
RemedyOutcome RemedySearch::compare(Trials& pairs, const std::string& activity, RemedyTime time) {
  pairs[0].series.trial = trial_kind::baseline;
  pairs[1].series.paired_with = 0;
  for (auto& trial : pairs) trial.activity = activity;
  const auto baseline = pairs[0];
  RemedySampling rule(pairs, best_.run_seconds, time, executor_.now());
  run_experiment(pairs, executor_, rule);
  usual_results_.merge(pairs[0].results);
  const auto result = rule.result(pairs);
  if (result == remedy_result::fails || result == remedy_result::no_time) return {result};
  if (!usual_results_.difference(pairs[1].results).empty()) learn_more_results(baseline);
  const auto difference = usual_results_.difference(pairs[1].results);
  if (difference.empty()) return {result};
  return {remedy_result::changes_output, difference};
}

void RemedySearch::learn_more_results(const Trial& baseline) {
  const double affordable =
      std::floor(budget_.share(faster_tuning::further_runs_shares, executor_.now()).seconds() /
                 best_.run_seconds);
  Trials more{baseline};
  run_experiment(more, executor_,
                 FixedRuns(static_cast<int>(
                     std::clamp<double>(affordable, 1, faster_tuning::most_further_runs))));
  usual_results_.merge(more[0].results);
}

// Nothing if the budget has run out. The run may have failed.
std::optional<Trial> RemedySearch::trace_once(const Trial& trial) {
  if (!can_go_on() || seconds_left() <= 0) return std::nullopt;
  Trials traced{traced_trial(trial)};
  traced[0].activity = "Tracing, to check the program's work";
  run_experiment(traced, executor_, FixedRuns(1, budget_.ends()));
  if (traced[0].series.samples.empty()) return std::nullopt;
  return traced[0];
}

// Gives the traced run with the remedy, or else takes back the attempt's result.
std::optional<Trial> RemedySearch::confirm_work(Attempt& attempt) {
  auto traced = trace_once(attempt.changed);
  if (!traced || status_of(traced->series) != status::ok) {
    attempt.outcome.result = traced ? remedy_result::unclear : remedy_result::no_time;
    return std::nullopt;
  }
  const auto kept = attempt.remedy.is_cache ? WorkKept::some : WorkKept::all;
  auto missing = missing_work(best_.work, work_of(*traced), kept);
  for (int run = 0; missing && run < faster_tuning::most_further_runs; ++run) {
    const auto again = trace_once(best_.timed);
    if (!again) break;
    if (std::exchange(best_.work_is_of_first_run, false) && !work_of(*again).empty())
      best_.work.clear();
    for (auto& work : work_of(*again)) best_.work.push_back(std::move(work));
    missing = missing_work(best_.work, work_of(*traced), kept);
  }
  if (!missing) return traced;
  attempt.outcome = {remedy_result::changes_work, "it " + missing_work_text(*missing)};
  return std::nullopt;
}

void RemedySearch::conclude(Attempt attempt) {
  auto traced =
      attempt.outcome.result == remedy_result::helps ? confirm_work(attempt) : std::nullopt;
  auto facts = facts_of(&attempt.remedy, attempt.outcome);
  if (attempt.pairs.empty()) {
    record_.series.push_back({.condition = untouched_.series.condition,
                              .trial = trial_kind::remedy,
                              .stopped = stop_reason::skipped,
                              .facts = std::move(facts)});
    return;
  }
  attempt.pairs[1].series.facts = std::move(facts);
  const bool wins = traced && attempt.remedy.only_if.empty();
  if (const auto& better = attempt.pairs[wins ? 1 : 0]; counted_samples(better.series) > 0) {
    if (!trace_of_winners_) untouched_seconds_ = attempt.pairs[0].expected_cost();
    best_.run_seconds = better.expected_cost();
    best_.program_seconds = median_of(better.series, Column::total).value_or(0);
  }
  if (wins) {
    best_.timed = attempt.changed;
    best_.work = work_of(*traced);
    best_.work_is_of_first_run = false;
    trace_of_winners_ = std::move(traced);
  }
  add_to_record(std::move(attempt.pairs));
}

void RemedySearch::add_to_record(Trials pairs) {
  if (const auto* failure = first_failure(pairs[0].series))
    add_once(record_.notes, plain_run_failed(failure_text(*failure)));
  pairs[1].series.paired_with = record_.series.size();
  for (auto& trial : pairs) {
    for (const auto& note : trial.notes) add_once(record_.notes, note);
    record_.series.push_back(std::move(trial.series));
  }
}

}  // namespace gpulife
