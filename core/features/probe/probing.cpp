#include "features/probe/probing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/summary.hpp"
#include "features/probe/probe_results.hpp"
#include "features/probe/probe_tuning.hpp"
#include "features/probe/rules/probe_rules.hpp"
#include "findings/evidence.hpp"
#include "measure/budget.hpp"
#include "record/note_kind.hpp"

namespace gpulife {
namespace {

const NoteKind probe_skipped{
    "probe-skipped",
    "Skipped for lack of time: {} on {}. Raise --budget, or choose with --devices.",
    {Privacy::harmless, Privacy::harmless},
    NoteKind::Coverage::gap};

bool awaits_repetition(const Round& group, std::size_t rounds_done) {
  DeviceSeries all;
  for (const auto* trial : group) all.push_back(&trial->series);
  if (all[0]->condition.workload != workload::transfer ||
      rounds_done >= probe_tuning::least_repeats)
    return false;
  const auto placements = placements_of(all);
  return placements.unbound || placements.worst_node || placements.hidden;
}

// A probe's stopping rule. It samples one group of trials at a time within its
// budget, and always tries the first group.
class ProbeSampling final : public StoppingRule {
 public:
  // `overhead` is what a worker is expected to spend outside its workload, until one has shown it.
  ProbeSampling(std::size_t rounds, Budget budget, double overhead)
      : rounds_(rounds), budget_(budget), overhead_(overhead) {}

  Round next_round(Trials& trials, double now) override {
    if (trials.empty()) return {};
    const auto& name = trials[0].series.condition.workload;
    const bool repeats = name == workload::transfer || name == workload::memory;
    return repeats ? neediest_group(trials, budget_.left(now)) : next_timed_trial(trials, now);
  }

  std::optional<double> seconds_left(const Trials& /*trials*/, double now) override {
    return budget_.seconds() == unlimited ? std::nullopt
                                          : std::optional(std::max(0.0, budget_.left(now)));
  }

 private:
  // The groups take turns, but one that looks bad is repeated at once. A trial that has no sample
  // yet is taken to cost what those of the latest round did.
  Round neediest_group(Trials& trials, double left) {
    double latest_cost = 0;
    for (const auto* trial : latest_)
      latest_cost += trial->expected_cost() / static_cast<double>(latest_.size());
    std::map<int, Round> groups;
    for (auto* trial : unfinished(trials)) {
      if (trial->series.samples.size() >= rounds_) trial->series.stopped = stop_reason::runs;
      if (!trial->finished()) groups[trial->group].push_back(trial);
    }
    std::optional<std::pair<bool, std::size_t>> best;
    for (const auto& [number, group] : groups) {
      double cost = 0;
      for (const auto* trial : group)
        cost += trial->sample_costs.empty() ? latest_cost : trial->expected_cost();
      const auto done = group[0]->series.samples.size();
      const std::pair rank(!awaits_repetition(group, done), done);
      if ((latest_cost > 0 && cost > left) || (best && rank >= *best)) continue;
      best = rank;
      latest_ = group;
    }
    return best ? latest_ : Round();
  }

  // One sample of each trial, whose workload goes on for its share of the time.
  Round next_timed_trial(Trials& trials, double now) {
    for (auto* trial : latest_) {
      overhead_ = std::max(overhead_, trial->seconds_spent() - duration_);
      if (!trial->finished()) trial->series.stopped = stop_reason::runs;
    }
    const auto waiting = unfinished(trials);
    if (waiting.empty() ||
        (!latest_.empty() && !budget_.allows(probe_tuning::shortest_sample + overhead_, now)))
      return {};
    const double share = budget_.share(static_cast<double>(waiting.size()), now).seconds();
    duration_ =
        std::clamp(share - overhead_, probe_tuning::shortest_sample, probe_tuning::longest_sample);
    set_duration(*waiting[0], duration_);
    return latest_ = {waiting[0]};
  }

  std::size_t rounds_;
  Budget budget_;
  double overhead_;
  double duration_ = 0;
  Round latest_;
};

// Moves what was sampled into the record, and notes what was not.
void collect_series(Trials& trials, Record& record) {
  note_skipped(trials, record.notes);
  std::map<std::string, Strings> skipped;
  for (auto& trial : trials) {
    auto& series = trial.series;
    if (!trial.finished()) series.stopped = stop_reason::budget;
    if (!series.samples.empty()) {
      record.series.push_back(std::move(series));
    } else if (series.stopped == stop_reason::budget) {
      add_once(skipped[series.condition.workload], probed_title(series));
    }
  }
  for (const auto& [name, titles] : skipped) {
    record.notes.push_back(probe_skipped(name, join(titles, "; ")));
  }
}

void sample_probe(Executor& executor, Trials& trials, int rounds, Budget budget,
                  const Record& record) {
  double discovery = 0;
  for (const auto& backend : record.backends)
    discovery = std::max(discovery, seconds_of(backend.survey, Step::discovery).value_or(0));
  const double overhead =
      probe_tuning::worker_seconds + std::min(probe_tuning::most_expected_driver_seconds,
                                              probe_tuning::driver_time_per_discovery * discovery);
  run_experiment(trials, executor,
                 ProbeSampling(static_cast<std::size_t>(rounds), budget, overhead));
}

}  // namespace

void set_duration(Trial& trial, double seconds) {
  auto& milliseconds = trial.invocation.job.probe.milliseconds;
  trial.invocation.timeout -= static_cast<double>(milliseconds) / 1e3;
  milliseconds = static_cast<std::uint64_t>(seconds * 1e3);
  trial.invocation.timeout += static_cast<double>(milliseconds) / 1e3;
}

std::pair<Record, Trials> prepare_probe(Executor& executor, const ProbeRequest& request) {
  auto survey = survey_backends(executor, {request.selection.backends, {}, request.timeout});
  auto record = record_of(executor, record_kind::probe, survey, {}, request.timeout);
  auto targets = select_targets(survey, request.selection);
  record.settings[setting_key::probe] = request.name;
  record.notes.insert(record.notes.begin(), targets.notes.begin(), targets.notes.end());
  record.series = std::move(targets.failed);
  for (auto& series : record.series) series.condition.workload = request.name;
  auto trials = plan_probe(request, targets.usable, executor, record);
  return {std::move(record), std::move(trials)};
}

Record run_probe(Executor& executor, const ProbeRequest& request, const SamplingLimits& limits) {
  const Budget budget(limits.budget.value_or(limits.runs ? unlimited : probe_tuning::usual_budget),
                      executor.now());
  auto [record, trials] = prepare_probe(executor, request);
  sample_probe(executor, trials, limits.runs.value_or(least_samples), budget, record);
  collect_series(trials, record);
  record.interrupted = executor.stop_requested();
  record.findings = diagnose(Evidence(record), probe_rules());
  return record;
}

void add_short_probes(Executor& executor, const std::vector<Target>& targets,
                      const TableRequest& request, double seconds, Record& record) {
  const Budget budget(seconds, executor.now());
  auto probes_left = static_cast<double>(probe_names().size());
  for (const auto& name : probe_names()) {
    auto trials =
        plan_probe({name, request.selection, request.workload.timeout}, targets, executor, record);
    for (auto& trial : trials) trial.series.trial = trial_kind::probe;
    const auto share = budget.share(probes_left, executor.now());
    if (share.seconds() > 0)
      sample_probe(executor, trials, probe_tuning::least_repeats, share, record);
    collect_series(trials, record);
    --probes_left;
  }
}

}  // namespace gpulife
