#include "experiments/program/program_doctor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "compare/summaries/summary.hpp"
#include "diagnose/diagnosis.hpp"
#include "diagnose/remedies/remedy_trials.hpp"
#include "diagnose/remedies/start_remedy.hpp"
#include "experiments/plan.hpp"
#include "experiments/program/output_check.hpp"
#include "experiments/program/remedy_sampling.hpp"
#include "model/note_kind.hpp"
#include "model/text/failure_text.hpp"
#include "node/resources.hpp"

namespace gpulife {
namespace {

const NoteKind only_first_run_traced{
    "only-first-run-traced",
    "Only the first run was traced. It may have filled caches that make later runs quicker."};
const NoteKind output_varies{
    "output-varies",
    "Some of the program's output varies from run to run. Only the rest was compared."};
const NoteKind no_driver_call{"no-driver-call", "No call of a GPU driver was seen."};
const NoteKind devices_not_listed{"devices-not-listed",
                                  "Some remedies need a list of the devices, which failed: {}.",
                                  {Privacy::message}};
const NoteKind plain_run_failed{
    "plain-run-failed", "A run without the remedy on trial went wrong: {}.", {Privacy::message}};

constexpr double seconds_to_list_devices = 60;

// The tracer knows a platform by its name, and a device by its number only where that is the API's.
void add_listed_facts(const Backend& backend, Series& process) {
  const bool is_single = api_named(backend.name).single_platform;
  for (const auto& platform : backend.platforms) {
    if (!process.backend.starts_with(backend.name) ||
        (!is_single && platform.name != process.platform))
      continue;
    process.facts.insert(platform.facts.begin(), platform.facts.end());
    process.facts.insert(backend.facts.begin(), backend.facts.end());
    for (auto& device : process.devices) {
      const auto index = static_cast<std::size_t>(device.index);
      if ((is_single || platform.devices.size() == 1) && index < platform.devices.size() &&
          platform.devices[index].name == device.name)
        device = platform.devices[index];
    }
  }
}

// The program's own sample also has the end of its output, for when it has failed.
std::vector<Series> of_last_run(const Trial& traced) {
  auto processes = traced.processes;
  if (!processes.empty()) processes[0].samples = {traced.series.samples.back()};
  for (auto& process : processes) process = without_output(std::move(process));
  return processes;
}

// Much of a first run may be work that no later run repeats.
double least_warm_seconds(const Sample& run, bool was_warm) {
  double seconds = run.total_seconds.value_or(0);
  for (const auto& part : run.startup) {
    if (!was_warm && contains(Strings{startup_kind::compile, startup_kind::bytecode,
                                      startup_kind::read, startup_kind::child},
                              part.kind))
      seconds -= part.seconds;
  }
  return seconds;
}

class OneMoreRun final : public StoppingRule {
 public:
  Round next_round(Trials& trials, double /*now*/) override {
    return std::exchange(is_done_, true) ? Round() : unfinished(trials);
  }

 private:
  bool is_done_ = false;
};

class ProgramDoctorRun {
 public:
  ProgramDoctorRun(Executor& executor, ProgramDoctorRequest request)
      : executor_(executor),
        request_(std::move(request)),
        untouched_(timed_trial(request_.command, request_.options)),
        outputs_(!request_.options.until.event.empty()) {
    untouched_.warms_up = false;
    untouched_.launch.timeout = std::min(request_.options.timeout, request_.budget);
  }

  Record run() && {
    const auto remedies = trace_and_choose();
    best_ = untouched_;
    for (std::size_t i = 0; i < remedies.size(); ++i)
      try_remedy(remedies[i], count_to_try(std::span(remedies).subspan(i + 1)));
    if (RemedyTrials(record_).winners.size() > 1) try_together();
    if (!RemedyTrials(record_).winners.empty()) {
      record_.findings.clear();
      trace_what_is_left(best_);
    } else if (!was_traced_twice_ && !trace_what_is_left(untouched_) && can_go_on()) {
      record_.notes.push_back(only_first_run_traced());
    }
    if (!outputs_.is_all_stable()) {
      record_.notes.push_back(output_varies());
    }
    if (RemedyTrials(record_).failure != nullptr) record_.findings.clear();
    record_.interrupted = executor_.stop_requested();
    return std::move(record_);
  }

 private:
  double seconds_left() const { return ends_ - executor_.now(); }

  // The first run may fill caches, so a second one is the better evidence. It is made if it is
  // cheap, or if the budget has no other use.
  StartRemedies trace_and_choose() {
    Trials traced{traced_trial(untouched_)};
    traced[0].activity = "Tracing the program";
    traced[0].keeps_interrupted = true;
    run_experiment(traced, executor_, FixedRuns(1));
    const double cost = traced[0].seconds_spent();
    if (status_of(traced[0].series) != status::ok || cost >= request_.budget / 20) {
      auto remedies = choose_from(traced[0]);
      if (!can_go_on() || count_to_try(remedies) > 0 || 1.5 * cost > seconds_left())
        return remedies;
    }
    traced[0].processes.clear();
    run_experiment(traced, executor_, OneMoreRun());
    was_traced_twice_ = true;
    return choose_from(traced[0]);
  }

  StartRemedies choose_from(const Trial& traced) {
    const bool works = status_of(traced.series) == status::ok && !executor_.stop_requested();
    make_record(traced, works);
    if (!works) return {};
    run_seconds_ = untouched_seconds_ = traced.sample_costs.back();
    program_seconds_ = least_warm_seconds(record_.series[0].samples[0], was_traced_twice_);
    // A remedy that hangs the program must not use up the budget.
    untouched_.launch.timeout =
        std::min(request_.options.timeout, 30 + 5 * traced.sample_costs.front());
    set_findings(record_.series);
    return suggest_remedies({record_, request_.command, request_.environment,
                             was_traced_twice_ || !request_.options.prepare.empty(),
                             request_.options.until.event.empty(),
                             usable_numa_nodes(executor_.root)});
  }

  void make_record(const Trial& traced, bool works) {
    Plan plan{.notes = traced.notes};
    Strings backends;
    for (auto& process : of_last_run(traced)) {
      for (const auto& name : split_list(process.backend, '+')) {
        if (executor_.installation.backends.contains(name)) add_once(backends, name);
      }
      plan.trials.push_back({.series = std::move(process)});
    }
    if (plan.trials.empty()) {
      plan.trials.push_back({.series = traced.series});
      plan.trials[0].series.trial.clear();
    }
    const double timeout = std::clamp(seconds_left(), 1.0, seconds_to_list_devices);
    Survey survey;
    if (works && !backends.empty()) survey = survey_backends(executor_, {backends, {}, timeout});
    if (works && backends.empty()) plan.notes.push_back(no_driver_call());
    for (const auto& backend : survey) {
      for (auto& trial : plan.trials) add_listed_facts(backend.inventory, trial.series);
      if (backend.inventory.survey.ok()) continue;
      plan.notes.push_back(devices_not_listed(failure_text(backend.inventory.survey)));
    }
    record_ = record_of(executor_, "trace", survey, plan, timeout);
    record_.settings = settings_of(request_.options);
    record_.settings["command"] = command_text(request_.command);
    record_.settings[remedy_budget] = fmt::format("{}", request_.budget);
  }

  void set_findings(std::vector<Series> processes) {
    record_.findings =
        diagnose({.kind = "trace", .node = record_.node, .series = std::move(processes)});
    std::erase_if(record_.findings, [](const auto& each) { return is_covered_by_remedy(each.id); });
  }

  bool is_worth_trying(const StartRemedy& remedy) const {
    const auto criteria = paired_criteria();
    return remedy.seconds_at_stake >=
           std::max(criteria.threshold * program_seconds_, criteria.min_delta);
  }

  double count_to_try(std::span<const StartRemedy> remedies) const {
    return static_cast<double>(std::ranges::count_if(remedies, [&](const auto& remedy) {
      return remedy.obstacle.empty() && is_worth_trying(remedy);
    }));
  }

  bool can_go_on() const {
    return !executor_.stop_requested() && RemedyTrials(record_).failure == nullptr;
  }

  Trial with_remedy_applied(Trial trial, const StartRemedy& remedy) {
    const auto directory = remedy.directory.empty() ? Path() : scratch_.new_subdirectory();
    for (const auto& [name, line] : remedy.files) write_atomically(directory / name, line + "\n");
    auto& launch = trial.launch;
    for (auto [name, value] : remedy.environment) {
      if (value && value->starts_with(own_directory))
        value->replace(0, own_directory.size(), directory.string());
      launch.environment[name] = value;
    }
    launch.command.insert(launch.command.begin(), remedy.wrapper.begin(), remedy.wrapper.end());
    if (!remedy.held_backend.empty()) {
      launch.held_open = trial.series.condition.held_open = true;
      launch.job.plugin = executor_.installation.backends.at(remedy.held_backend);
    }
    trial.series.condition.environment = launch.environment;
    return trial;
  }

  // Why the remedy gets no trial, as its facts; empty if it gets one.
  Facts reason_to_skip(const StartRemedy& remedy) const {
    if (!is_worth_trying(remedy)) return {{"result", remedy_result::too_small}};
    if (!remedy.obstacle.empty())
      return {{"result", remedy_result::not_applicable}, {"detail", remedy.obstacle}};
    if (!remedy.held_backend.empty() &&
        !executor_.installation.backends.contains(remedy.held_backend))
      return {{"result", remedy_result::not_applicable},
              {"detail", "this build lacks its backend"}};

    const double with_it = run_seconds_ - std::min(remedy.seconds_at_stake, run_seconds_ / 2);
    const double two_pairs = 2 * run_seconds_ + (remedy.is_cache ? 3 : 2) * with_it;
    if (!can_go_on() || two_pairs > seconds_left()) return {{"result", remedy_result::no_time}};
    return {};
  }

  void try_remedy(const StartRemedy& remedy, double later) {
    Series outline{.condition = untouched_.series.condition,
                   .trial = trial_kind::remedy,
                   .stopped = "skipped",
                   .facts = facts_of(remedy)};
    if (auto reason = reason_to_skip(remedy); !reason.empty()) {
      outline.facts.merge(reason);
      record_.series.push_back(std::move(outline));
      return;
    }
    const auto changed = with_remedy_applied(best_, remedy);
    Trials trials{best_, changed};
    trials[1].warms_up = remedy.is_cache;
    trials[1].series.trial = trial_kind::remedy;
    trials[1].series.facts = outline.facts;
    // One share is kept for the winners together, and the last trace gets its time if there is
    // enough.
    const double kept = seconds_left() > 12 * run_seconds_ ? 2 * run_seconds_ : 0;
    const RemedyTime time{executor_.now() + seconds_left() / (later + 2), ends_ - kept,
                          (24 * later + 5) * run_seconds_};
    const bool helps = compare(trials, "Trying " + remedy.title, time);
    const auto& better = trials[helps ? 1 : 0];
    if (counted_samples(better.series) == 0) return;
    if (best_.series == untouched_.series && best_.launch.command == request_.command)
      untouched_seconds_ = trials[0].expected_cost();
    if (helps) best_ = changed;
    run_seconds_ = better.expected_cost();
    program_seconds_ = median_of(better.series, Column::total).value_or(program_seconds_);
  }

  void try_together() {
    // The last trace matters more, since each winner is proven already.
    const double ends = ends_ - 1.5 * run_seconds_;
    if (!can_go_on() || executor_.now() + 2 * (untouched_seconds_ + run_seconds_) > ends) return;
    Trials trials{untouched_, best_};
    trials[1].series.trial = trial_kind::together;
    compare(trials, "Trying all that helped together", {ends, ends, run_seconds_});
  }

  // Adds the pair of series to the record, and says whether the second is the better.
  bool compare(Trials& trials, const std::string& activity, RemedyTime time) {
    trials[0].series.trial = trial_kind::baseline;
    trials[1].series.baseline = 0;
    for (auto& trial : trials) trial.activity = activity;
    const auto baseline = trials[0];
    RemedySampling rule(trials, run_seconds_, time, executor_.now());
    run_experiment(trials, executor_, rule);
    if (failed_samples(trials[1].series) > 0) see_if_it_still_works(trials[0]);
    for (const auto& sample : trials[0].series.samples) outputs_.learn(sample);
    auto& series = trials[1].series;
    auto& result = series.facts["result"] = rule.result(trials);
    if (result == remedy_result::helps) {
      if (!output_difference(series).empty()) learn_more_output(baseline);
      if (auto difference = output_difference(series); !difference.empty()) {
        result = remedy_result::changes_output;
        series.facts["detail"] = std::move(difference);
      }
    }
    if (failed_samples(trials[0].series) > 0) {
      add_once(record_.notes, plain_run_failed(failure_text(*first_failure(trials[0].series))));
    }
    series.baseline = record_.series.size();
    for (const auto& trial : trials) {
      for (const auto& note : trial.notes) add_once(record_.notes, note);
      record_.series.push_back(without_output(trial.series));
    }
    return result == remedy_result::helps;
  }

  // A remedy is not to blame if the program has stopped working without it too.
  void see_if_it_still_works(Trial& baseline) {
    Trials again{baseline};
    auto& trial = again[0];
    while (trial.series.stopped != "failure" && can_go_on() && 2 * run_seconds_ < seconds_left()) {
      trial.series.stopped.clear();
      trial.launch.timeout = std::min(trial.launch.timeout, seconds_left());
      run_experiment(again, executor_, OneMoreRun());
      if (trial.series.samples.empty() || trial.series.samples.back().ok()) break;
    }
    baseline = trial;
  }

  std::string output_difference(const Series& series) const {
    for (const auto& sample : series.samples) {
      if (auto difference = outputs_.difference(sample); !difference.empty()) return difference;
    }
    return {};
  }

  // A line with a clock's time can be the same in a few runs by chance.
  void learn_more_output(const Trial& baseline) {
    const double runs = std::min(std::floor(seconds_left() / run_seconds_ / 2), 3.0);
    Trials more{baseline};
    run_experiment(more, executor_, FixedRuns(static_cast<int>(std::max(runs, 0.0))));
    for (const auto& sample : more[0].series.samples) outputs_.learn(sample);
  }

  // False if there was no time for it, or it failed.
  bool trace_what_is_left(const Trial& trial) {
    if (!can_go_on() || run_seconds_ > seconds_left()) return false;
    Trials traced{traced_trial(trial)};
    traced[0].activity = "Tracing what is left";
    traced[0].launch.timeout = std::min(traced[0].launch.timeout, seconds_left());
    run_experiment(traced, executor_, FixedRuns(1));
    if (status_of(traced[0].series) != status::ok) return false;
    set_findings(of_last_run(traced[0]));
    record_.series.push_back(without_output(traced[0].series));
    return true;
  }

  Executor& executor_;
  ProgramDoctorRequest request_;
  double ends_ = executor_.now() + request_.budget;
  ScratchDirectory scratch_;
  Trial untouched_;
  Trial best_;  // With every remedy that has helped so far. Neither of the two is ever sampled.
  bool was_traced_twice_ = false;
  double untouched_seconds_ = 0;
  double run_seconds_ = 0;      // What one run of the best costs, with its preparation.
  double program_seconds_ = 0;  // The same without its preparation.
  OutputCheck outputs_;
  Record record_;
};

}  // namespace

Record run_program_doctor(Executor& executor, ProgramDoctorRequest request) {
  return ProgramDoctorRun(executor, std::move(request)).run();
}

}  // namespace gpulife
