#include "measure/engine.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "record/text/series_text.hpp"
#include "stats/statistics.hpp"

namespace gpulife {
namespace {

int next_round_number(const Trial& trial) {
  if (!trial.series.samples.empty()) return trial.series.samples.back().round + 1;
  return trial.warms_up ? 0 : 1;
}

std::string activity_of(const Trial& trial) {
  if (!trial.activity.empty()) return trial.activity;
  const int round = next_round_number(trial);
  return series_name(trial.series) +
         (round == 0 ? ", warm-up" : ", sample " + std::to_string(round));
}

void add_sample(Series& series, Sample sample, int round) {
  sample.round = round;
  sample.warmup = round == 0;
  const bool undecided = series.hiding == hiding::unknown || series.hiding == hiding::effective;
  if (undecided && sample.worker.visible_devices)
    series.hiding =
        sample.worker.visible_devices == series.gpus ? hiding::effective : hiding::ineffective;
  series.samples.push_back(std::move(sample));
}

void add_process(std::vector<Series>& processes, Series process, int round) {
  auto samples = std::exchange(process.samples, {});
  auto known = std::ranges::find_if(processes, [&](const Series& other) {
    return other.condition == process.condition && other.backend == process.backend &&
           other.devices == process.devices;
  });
  if (known == processes.end()) known = processes.insert(known, std::move(process));
  add_sample(*known, std::move(samples.at(0)), round);
}

// Returns the reason to stop all trials, if there is one.
StopReason take_sample(const Trials& trials, Trial& trial, Executor& executor,
                       const StoppingRule& rule) {
  const int round = next_round_number(trial);
  const double began = executor.now();
  if (began >= rule.ends()) return stop_reason::budget;
  const double own_timeout = trial.invocation.timeout;
  const bool has_less_time = rule.ends() - began < own_timeout;
  if (has_less_time) trial.invocation.timeout = rule.ends() - began;
  auto result = executor.run(trial.invocation);
  trial.invocation.timeout = own_timeout;
  auto& sample = result.sample;
  if (has_less_time && sample.status == status::timeout) return stop_reason::budget;
  if (sample.status == status::interrupted && sample.failure) {
    if (auto sign = rule.sign_of_hang(trials, trial, sample)) {
      sample.status = status::timeout;
      sample.failure->error = std::move(*sign);
    }
  }

  for (auto& process : result.processes) add_process(trial.processes, std::move(process), round);
  for (const auto& note : result.notes) add_once(trial.notes, note);
  if (result.results && sample.ok() && round > 0) trial.results.add(*result.results);
  trial.report = std::move(result.report);
  const bool whole = sample.status != status::interrupted;
  if (whole || (trial.keeps_interrupted && sample.started)) {
    add_sample(trial.series, std::move(sample), round);
    trial.sample_costs.push_back(executor.now() - began);
  }
  return whole ? StopReason() : stop_reason::interrupted;
}

bool has_fewer_gpus(const Trial* one, const Trial* other) {
  return one->series.gpus < other->series.gpus;
}

bool has_hung(const Series& series) {
  const auto& last = series.samples.back();
  return last.status == status::timeout || (last.failure && last.failure->unkillable);
}

std::string platform_of(const Series& series) {
  return join({series.backend, series.platform, series.side}, "\n");
}

std::size_t failures_in_a_row(const Series& series) {
  const auto& samples = series.samples;
  const auto last_good = std::find_if(samples.rbegin(), samples.rend(), std::mem_fn(&Sample::ok));
  return static_cast<std::size_t>(last_good - samples.rbegin());
}

void stop_after_failure(Trials& trials, Trial& trial, Executor& executor,
                        const StoppingRule& rule) {
  const auto& series = trial.series;
  if (failures_in_a_row(series) >= rule.max_failures() || has_hung(series))
    trial.series.stopped = stop_reason::failure;
  if (!has_hung(series) || trial.invocation.runs_program()) return;
  ++executor.hangs[platform_of(series)];
  for (auto* other : unfinished(trials)) {
    if (trial.group != 0 && other->group == trial.group && other->series.side == series.side &&
        other->series.gpus >= series.gpus)
      other->series.stopped = stop_reason::skipped;
  }
}

}  // namespace

double Trial::seconds_spent() const {
  return std::accumulate(sample_costs.begin(), sample_costs.end(), 0.0);
}

double Trial::expected_cost() const {
  if (sample_costs.size() < 2) return seconds_spent();
  return median({sample_costs.begin() + 1, sample_costs.end()});
}

Round unfinished(Trials& trials) {
  Round round;
  for (auto& trial : trials) {
    if (!trial.finished()) round.push_back(&trial);
  }
  return round;
}

Round FixedRuns::next_round(Trials& trials, double /*now*/) {
  auto round = unfinished(trials);
  std::erase_if(round, [&](const Trial* trial) {
    return counted_samples(trial->series) >= runs_ || failed_samples(trial->series) > 0;
  });
  return round;
}

void run_experiment(Trials& trials, Executor& executor, StoppingRule& rule) {
  for (Round round; !(round = rule.next_round(trials, executor.now())).empty();) {
    // Warm-ups are not counted. In their planned order, few GPUs meet a hang before many do.
    if (next_round_number(*round[0]) > 0) std::ranges::shuffle(round, executor.random);
    for (auto next = round.begin(); next != round.end(); ++next) {
      auto* trial = *next;
      if (!trial->finished() && executor.hangs[platform_of(trial->series)] >= most_hangs)
        trial->series.stopped = stop_reason::skipped;
      if (trial->finished()) continue;
      executor.announce({activity_of(*trial), rule.seconds_left(trials, executor.now())});
      if (const auto reason = take_sample(trials, *trial, executor, rule); !reason.empty()) {
        for (auto* stopped : unfinished(trials)) stopped->series.stopped = reason;
        return executor.announce({});
      }
      stop_after_failure(trials, *trial, executor, rule);
      if (has_hung(trial->series)) std::stable_sort(next + 1, round.end(), has_fewer_gpus);
    }
  }
  executor.announce({});
}

}  // namespace gpulife
