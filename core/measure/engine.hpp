#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "measure/trial.hpp"

namespace gpulife {

// Says when a trial has enough samples. Failures are the engine's business, not the rule's.
class StoppingRule {
 public:
  StoppingRule() = default;
  StoppingRule(const StoppingRule&) = delete;
  StoppingRule& operator=(const StoppingRule&) = delete;
  virtual ~StoppingRule() = default;

  // Asked between rounds. Empty to go on.
  virtual std::string reason_to_stop(const Trials& trials, const Trial& trial) = 0;

  // For the progress line; asked only of an unfinished trial that has samples.
  virtual double seconds_left(const Trials& trials, const Trial& trial) = 0;
};

struct Progress {
  std::string activity;
  std::optional<double> seconds_left;
};

using ProgressListener = std::function<void(const Progress&)>;

// Samples the trials in rounds, each round in a new random order, so that drift falls on all alike.
// Round 0 is the warm-up. Returns false if it was interrupted.
bool run_experiment(Trials& trials, Executor& executor, StoppingRule& rule,
                    const ProgressListener& listener, std::uint64_t seed);

// Adds one sample to the trial's series. Returns false, and adds none, if it was interrupted.
bool take_sample(Trial& trial, Executor& executor, int round);

// A hang costs a whole deadline, so it is never tried again. Other faults get a second chance.
bool is_hopeless(const Series& series);

double seconds_spent(const Trial& trial);

// What the next sample is likely to cost.
double expected_cost(const Trial& trial);

}  // namespace gpulife
