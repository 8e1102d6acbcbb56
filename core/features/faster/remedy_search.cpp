#include "features/faster/remedy_search.hpp"

#include <algorithm>
#include <cmath>

#include "compare/program_trials.hpp"
#include "compare/summaries/summary.hpp"
#include "features/faster/faster_tuning.hpp"
#include "features/faster/remedy_batches.hpp"
#include "features/faster/remedy_script.hpp"
#include "record/note_kind.hpp"
#include "record/text/failure_text.hpp"
#include "support/bisection.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

const NoteKind output_varies{
    "output-varies",
    "Some of the program's output varies from run to run. Only the rest was compared."};
const NoteKind plain_run_failed{
    "plain-run-failed", "A run without the remedy on trial went wrong: {}.", {Privacy::message}};

bool has_helped(const RemedyVerdict& verdict) {
  return verdict.outcome.result == remedy_result::helps;
}

// Then the runs on top of this batch say nothing.
bool spoils_runs(const RemedyBatch& batch) {
  return std::ranges::any_of(batch.verdicts,
                             [](auto& each) { return did_harm(each.outcome.result); }) ||
         std::ranges::all_of(batch.verdicts, &RemedyVerdict::needs_own_trial);
}

// Nothing tells which of several remedies did the harm, so each is tried again alone.
void blame(RemedyBatch& batch, const RemedyOutcome& harm) {
  const bool is_alone = batch.remedies.size() == 1;
  batch.verdicts.assign(batch.remedies.size(),
                        {.outcome = harm, .is_settled = true, .needs_own_trial = !is_alone});
}

}  // namespace

RemedySearch::RemedySearch(Executor& executor, Record& record, Facts environment, Budget budget,
                           KnownStart start)
    : executor_(executor),
      record_(record),
      environment_(std::move(environment)),
      budget_(budget),
      untouched_(start.traced),
      best_(std::move(start)) {}

bool RemedySearch::can_go_on() const {
  return !executor_.stop_requested() && RemedyTrials(record_).failure == nullptr;
}

bool RemedySearch::may_count_first_run(const ProgramRemedy& remedy) const {
  return best_.first &&
         remedy.seconds_at_stake >= faster_tuning::large_gain_share * best_.program_seconds;
}

// For an experiment that begins with this remedy. A run that it may spare is as good as time.
double RemedySearch::seconds_for(const ProgramRemedy& remedy) const {
  return seconds_left() + (may_count_first_run(remedy) ? best_.run_seconds : 0);
}

std::size_t RemedySearch::count_to_try(std::span<const ProgramRemedy> remedies) const {
  return static_cast<std::size_t>(std::ranges::count_if(remedies, [&](const auto& remedy) {
    return remedy.obstacle.empty() && is_worth_trying(remedy, best_.program_seconds);
  }));
}

void RemedySearch::try_all(ProgramRemedies remedies) {
  waiting_ = std::move(remedies);
  for (auto& remedy : waiting_) {
    if (!remedy.held_backend.empty() &&
        !executor_.installation.backends.contains(remedy.held_backend))
      remedy.obstacle = "this build lacks its backend";
  }
  while (!waiting_.empty() && !RemedyTrials(record_).winners_withdrawn) {
    const auto remedy = waiting_.front();
    const auto outcome = reason_to_skip(remedy);
    if (outcome.result.empty() && !remedy.is_group) {
      try_next();
      continue;
    }
    waiting_.erase(waiting_.begin());
    if (outcome.result.empty()) {
      try_group(remedy);
    } else {
      skip(remedy, outcome);
    }
  }
  if (usual_results_.varies()) record_.notes.push_back(output_varies());
}

// Why the remedy gets no trial; with an empty result if it gets one.
RemedyOutcome RemedySearch::reason_to_skip(const ProgramRemedy& remedy) const {
  if (!is_worth_trying(remedy, best_.program_seconds)) return {remedy_result::too_small};
  if (!remedy.obstacle.empty()) return {remedy_result::not_applicable, remedy.obstacle};
  const std::vector<ProgramRemedies> alone{{remedy}};
  if (!can_go_on() || least_seconds_for(alone, best_.run_seconds) > seconds_for(remedy))
    return {remedy_result::no_time};
  return {};
}

void RemedySearch::skip(const ProgramRemedy& remedy, const RemedyOutcome& outcome) {
  record_.series.push_back({.condition = untouched_.series.condition,
                            .trial = trial_kind::remedy,
                            .stopped = stop_reason::skipped,
                            .facts = facts_of(&remedy, outcome)});
}

// Each trial of a cache begins with an empty one. A directory that cannot be made is an obstacle.
ProgramRemedy RemedySearch::with_directories(ProgramRemedy remedy) {
  remedy.trial_environment = remedy.environment;
  try {
    for (auto& [name, value] : remedy.trial_environment) {
      if (!value || !value->starts_with(own_directory)) continue;
      const auto parent = remedy.place == DirectoryPlace::nowhere
                              ? Path()
                              : parent_directory(remedy.place, environment_);
      value = scratch_.try_emplace(parent, parent).first->second.new_subdirectory();
    }
  } catch (const std::system_error& error) {
    remedy.obstacle = error.what();
  }
  return remedy;
}

void RemedySearch::apply(const ProgramRemedy& remedy, Trial& trial) const {
  auto& invocation = trial.invocation;
  for (const auto& [name, value] : remedy.trial_environment) invocation.environment[name] = value;
  invocation.program.command.insert(invocation.program.command.begin(), remedy.wrapper.begin(),
                                    remedy.wrapper.end());
  if (!remedy.held_backend.empty()) {
    invocation.held_open = trial.series.condition.held_open = true;
    invocation.job.plugin = executor_.installation.backends.at(remedy.held_backend);
  }
  trial.series.condition.environment = invocation.environment;
}

// Each batch is on top of the safe ones before it.
RemedySearch::Experiment RemedySearch::plan(const std::vector<ProgramRemedies>& batches) {
  Experiment experiment{.trials = {best_.traced}};
  auto& trials = experiment.trials;
  std::size_t last_safe = 0;
  Strings titles;
  for (const auto& remedies : batches) {
    auto trial = trials[last_safe];
    RemedyBatch batch;
    for (const auto& each : remedies) {
      const auto remedy = with_directories(each);
      if (!remedy.obstacle.empty()) {
        skip(remedy, {remedy_result::not_applicable, remedy.obstacle});
        continue;
      }
      apply(remedy, trial);
      titles.push_back(remedy.title);
      batch.remedies.push_back(remedy);
    }
    if (batch.remedies.empty()) continue;
    trial.warms_up = std::ranges::any_of(batch.remedies, &ProgramRemedy::is_cache);
    trial.series.paired_with = last_safe;
    if (remedies[0].only_if.empty()) last_safe = trials.size();
    trials.push_back(std::move(trial));
    experiment.batches.push_back(std::move(batch));
  }
  if (std::exchange(warm_run_is_unused_, false) && best_.warm) {
    trials[0] = *best_.warm;
    trials[0].invocation = best_.traced.invocation;
    trials[0].keeps_interrupted = false;
  }
  for (auto& trial : trials) trial.activity = "Trying " + spoken_list(titles);
  return experiment;
}

// This experiment and each later remedy have a share of the time.
void RemedySearch::sample(Experiment& experiment, double later) {
  if (experiment.batches.empty()) return;
  const auto batches = static_cast<double>(experiment.batches.size());
  std::ptrdiff_t safe = 0;
  for (const auto& batch : experiment.batches)
    safe += batch.remedies[0].only_if.empty() ? std::ssize(batch.remedies) : 0;
  // If only some of them help, check_winners() needs a run.
  const double kept = safe > 1 ? faster_tuning::most_expected_gain * best_.run_seconds : 0;
  if (!may_count_first_run(experiment.batches[0].remedies[0])) best_.first.reset();
  RemedySampling rule(experiment.batches, best_.run_seconds,
                      {budget_.share(1 + later / batches, executor_.now()),
                       budget_.changed_to(budget_.seconds() - kept),
                       2 * faster_tuning::usual_pairs * later * best_.run_seconds},
                      std::exchange(best_.first, std::nullopt));
  run_experiment(experiment.trials, executor_, rule);
  rule.close_all(experiment.trials);
  const auto& baseline = experiment.trials[0];
  usual_results_.merge(baseline.results);
  if (counted_samples(baseline.series) == 0) return;
  best_.warm = baseline;
  best_.run_seconds = baseline.expected_cost();
  best_.program_seconds = median_of(baseline.series, Column::total).value_or(0);
}

void RemedySearch::try_next() {
  auto experiment = plan(take_batches(waiting_, best_.run_seconds, seconds_for(waiting_[0])));
  sample(experiment, static_cast<double>(count_to_try(waiting_)));
  ProgramRemedies again;
  // By trial: whether its runs count, and whether it has just the winners.
  std::vector<bool> counts{true};
  std::vector<bool> is_exact{true};
  for (std::size_t i = 0; i < experiment.batches.size(); ++i) {
    auto& batch = experiment.batches[i];
    const bool has_baseline = counts[experiment.below(i)];
    if (has_baseline) {
      check(experiment, i);
      conclude(experiment, i);
    }
    counts.push_back(has_baseline && !spoils_runs(batch));
    is_exact.push_back(is_exact[experiment.below(i)] &&
                       std::ranges::all_of(batch.verdicts, has_helped));
    for (std::size_t each = 0; each < batch.remedies.size(); ++each) {
      if (has_baseline && !batch.verdicts[each].needs_own_trial) continue;
      again.emplace_back(batch.remedies[each]).needs_own_trial |= has_baseline;
    }
    if (counts.back()) adopt_winners(experiment, i, is_exact.back());
  }
  waiting_.insert(waiting_.begin(), again.begin(), again.end());
  sort_by(waiting_, [](auto& remedy) { return !remedy.only_if.empty(); });
  check_winners();
}

// A variable that the program needs can hide another's cost, so harm is narrowed down as a gain is.
void RemedySearch::try_group(const ProgramRemedy& group) {
  Strings suspects;
  for (const auto& change : group.environment) suspects.push_back(change.first);
  while (!suspects.empty()) {
    std::map<Strings, Experiment> attempts;
    bool was_one_unsettled = false;
    const auto cause = narrow_down(suspects, [&](const Strings& some) {
      const auto remedy = narrowed_to(group, some);
      auto result = reason_to_skip(remedy).result;
      if (result.empty()) {
        auto& attempt = attempts[some] = plan({{remedy}});
        sample(attempt, static_cast<double>(1 + count_to_try(waiting_)));
        check(attempt, 0);
        result = attempt.batches[0].verdicts[0].outcome.result;
      }
      was_one_unsettled |= is_unsettled(result);
      return result == remedy_result::helps || did_harm(result);
    });
    std::erase_if(suspects, [&](const std::string& name) { return contains(cause, name); });
    if (!attempts.contains(cause)) {
      const auto remedy = narrowed_to(group, cause);
      skip(remedy, reason_to_skip(remedy));
      continue;
    }
    auto& last = attempts.at(cause);
    auto& verdict = last.batches[0].verdicts[0];
    // One of them may be innocent.
    if (cause.size() > 1 && was_one_unsettled && has_helped(verdict))
      verdict.outcome = {remedy_result::unclear};
    conclude(last, 0);
    adopt_winners(last, 0, true);
  }
}

Trial RemedySearch::run_again(StoppingRule&& rule) {
  Trials again{best_.traced};
  again[0].activity = "Checking the program's results";
  run_experiment(again, executor_, rule);
  return std::move(again[0]);
}

// With an empty result if they are the usual ones. After other results, the last run is one without
// the remedy. So the files that the doctor leaves behind are the right ones.
RemedyOutcome RemedySearch::changed_results(const Trial& with, std::vector<GpuWork> expected,
                                            WorkKept kept) {
  const auto difference = [&]() -> RemedyOutcome {
    if (auto text = usual_results_.difference(with.results); !text.empty())
      return {remedy_result::changes_output, text};
    if (const auto missing = missing_work(expected, work_of(with), kept))
      return {remedy_result::changes_work, "it " + missing_work_text(*missing)};
    return {};
  };
  if (difference().result.empty()) return {};
  const double affordable =
      std::floor(budget_.share(faster_tuning::further_runs_shares, executor_.now()).seconds() /
                 best_.run_seconds);
  const auto more = run_again(FixedRuns(
      static_cast<int>(std::clamp<double>(affordable, 1, faster_tuning::most_further_runs))));
  usual_results_.merge(more.results);
  for (auto& work : work_of(more)) expected.push_back(std::move(work));
  return difference();
}

void RemedySearch::check(Experiment& experiment, std::size_t position) {
  auto& batch = experiment.batches[position];
  const auto& with = experiment.with(position);
  const auto& without = experiment.trials[experiment.below(position)];
  if (failed_samples(with.series) > 0) {
    // A remedy is not to blame if the program has stopped working without it too.
    if (without.series.stopped != stop_reason::failure)
      batch.after_failure = run_again(UntilItWorks(budget_.ends())).series;
    return blame(batch, {remedy_result::fails});
  }
  const auto kept = std::ranges::all_of(batch.remedies, &ProgramRemedy::is_cache) ? WorkKept::some
                                                                                  : WorkKept::all;
  const auto harm = changed_results(with, work_of(without), kept);
  if (!harm.result.empty()) blame(batch, harm);
}

void RemedySearch::conclude(const Experiment& experiment, std::size_t position) {
  const auto& batch = experiment.batches[position];
  const auto& with = experiment.with(position);
  const auto& without = experiment.trials[experiment.below(position)];
  const bool program_fails = batch.after_failure.stopped == stop_reason::failure;
  ++batches_concluded_;
  for (std::size_t i = 0; i < batch.remedies.size(); ++i) {
    const auto& remedy = batch.remedies[i];
    const auto& verdict = batch.verdicts[i];
    if (verdict.needs_own_trial && !program_fails) continue;
    auto outcome = verdict.outcome;
    outcome.batch = batches_concluded_;
    outcome.run_is_faster &= std::ranges::all_of(batch.verdicts, has_helped);
    const auto stopped = verdict.is_settled ? stop_reason::clear : stop_reason::budget;
    auto baseline = series_to_save(without.series, remedy.part, batch.last_round);
    baseline.trial = trial_kind::baseline;
    baseline.stopped = stopped;
    if (experiment.below(position) == 0 && without.finished())
      baseline.stopped = without.series.stopped;
    if (program_fails) baseline.stopped = stop_reason::failure;
    for (auto& run : series_to_save(batch.after_failure, remedy.part, 0).samples)
      baseline.samples.push_back(std::move(run));
    if (const auto* failure = first_failure(baseline))
      add_once(record_.notes, plain_run_failed(failure_text(*failure)));
    auto series = series_to_save(with.series, remedy.part, batch.last_round);
    series.trial = trial_kind::remedy;
    series.stopped = with.finished() ? with.series.stopped : stopped;
    series.paired_with = record_.series.size();
    series.facts = facts_of(&remedy, outcome);
    record_.series.push_back(std::move(baseline));
    record_.series.push_back(std::move(series));
  }
  for (const auto* trial : {&without, &with}) {
    for (const auto& note : trial->notes) add_once(record_.notes, note);
  }
}

// `is_exact` says that the batch's runs had no remedy but the winners.
void RemedySearch::adopt_winners(const Experiment& experiment, std::size_t position,
                                 bool is_exact) {
  const auto& batch = experiment.batches[position];
  const auto& with = experiment.with(position);
  if (!batch.remedies[0].only_if.empty() || std::ranges::none_of(batch.verdicts, has_helped))
    return;
  for (std::size_t i = 0; i < batch.remedies.size(); ++i) {
    if (has_helped(batch.verdicts[i])) apply(batch.remedies[i], best_.traced);
  }
  best_.run_seconds = with.expected_cost();
  best_.program_seconds = median_of(with.series, Column::total).value_or(0);
  best_.warm = is_exact ? std::optional(with) : std::nullopt;
  unchecked_work_ = is_exact ? std::nullopt : std::optional(work_of(with));
  usual_results_.merge(with.results);
  // What the winners have taken from a part is no longer at stake.
  for (auto& remedy : waiting_) {
    if (!remedy.is_seen_in(remedy.part_seconds) || remedy.is_cache) continue;
    const double left = remedy.part.seconds(with.series.samples.back());
    remedy.seconds_at_stake += left - std::exchange(remedy.part_seconds, left);
  }
}

// Winners that were tried only beside a remedy that is not advised must also work without it.
void RemedySearch::check_winners() {
  const auto expected = std::exchange(unchecked_work_, std::nullopt);
  if (!expected || !can_go_on()) return;
  auto run = run_again(FixedRuns(1, budget_.ends()));
  if (run.series.samples.empty()) return;
  RemedyOutcome harm;
  if (failed_samples(run.series) > 0) {
    harm = {remedy_result::fails};
  } else if (auto text = usual_results_.difference(run.results); !text.empty()) {
    harm = {remedy_result::changes_output, text};
  } else if (const auto missing = missing_work(*expected, work_of(run), WorkKept::all)) {
    harm = {remedy_result::changes_work, "it " + missing_work_text(*missing)};
  } else {
    best_.warm = std::move(run);
    return;
  }
  auto& series = record_.series.emplace_back(series_to_save(run.series, {}, 1));
  series.trial = trial_kind::together;
  series.facts = facts_of(nullptr, harm);
  best_.traced = untouched_;
  run_again(FixedRuns(1));
}

}  // namespace gpulife
