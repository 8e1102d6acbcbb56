#include "measure/engine.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "model/text/series_text.hpp"
#include "stats/statistics.hpp"

namespace gpulife {
namespace {

// After so many hangs on one platform, the command tries nothing more there.
constexpr int most_hangs = 3;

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

// Returns false if it was interrupted.
bool take_sample(Trial& trial, Executor& executor) {
  const int round = next_round_number(trial);
  const double began = executor.now();
  auto outcome = executor.run(trial.launch);
  for (auto& process : outcome.processes) add_process(trial.processes, std::move(process), round);
  for (const auto& note : outcome.notes) add_once(trial.notes, note);
  if (outcome.results && outcome.sample.ok() && round > 0) trial.results.add(*outcome.results);
  const bool whole = outcome.sample.status != status::interrupted;
  if (whole || (trial.keeps_interrupted && outcome.sample.started)) {
    add_sample(trial.series, std::move(outcome.sample), round);
    trial.sample_costs.push_back(executor.now() - began);
  }
  return whole;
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

// A hang costs a whole deadline, so it is never tried again. Other faults get a second chance.
void stop_after_failure(Trials& trials, Trial& trial, Executor& executor) {
  const auto& series = trial.series;
  const auto count = series.samples.size();
  const bool twice =
      count > 1 && !series.samples[count - 1].ok() && !series.samples[count - 2].ok();
  if (twice || has_hung(series)) trial.series.stopped = stop_reason::failure;
  if (!has_hung(series) || !trial.launch.command.empty()) return;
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
      if (!take_sample(*trial, executor)) {
        for (auto* stopped : unfinished(trials)) stopped->series.stopped = stop_reason::interrupted;
        return executor.announce({});
      }
      stop_after_failure(trials, *trial, executor);
      if (has_hung(trial->series)) std::stable_sort(next + 1, round.end(), has_fewer_gpus);
    }
  }
  executor.announce({});
}

}  // namespace gpulife
