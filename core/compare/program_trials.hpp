#pragma once

#include <utility>

#include "compare/gpu_work.hpp"
#include "measure/engine.hpp"

// What `ab` and the doctor share when they run the user's program.
namespace gpulife {

inline constexpr double usual_program_budget = 600;

// How every run of the program is to be made. It comes from the user's flags.
struct RunOptions {
  ReadyCondition until;  // With an empty event, a run is timed to its exit.
  std::string prepare;
  double timeout = unlimited;
};

// Runs that are timed from outside, with no tracer in them. Their output is not shown.
Trial timed_trial(const Strings& command, const RunOptions& options);

// The same runs under the tracer, whose account then covers all the time that the others measure.
Trial traced_trial(Trial timed);

// The options and the command, as a record keeps them.
Facts settings_of(const RunOptions& options);
std::string command_text(const Strings& command);

// What each good run of a traced trial did on the GPU.
std::vector<GpuWork> work_of(const Trial& traced);

// This rule takes one more sample of each trial, however many it has.
class OneMoreRun final : public StoppingRule {
 public:
  Round next_round(Trials& trials, double /*now*/) override {
    return std::exchange(is_done_, true) ? Round() : unfinished(trials);
  }

 private:
  bool is_done_ = false;
};

}  // namespace gpulife
