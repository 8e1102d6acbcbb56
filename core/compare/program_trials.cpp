#include "compare/program_trials.hpp"

#include "compare/comparison.hpp"
#include "program/ready_condition.hpp"
#include "support/shell.hpp"

namespace gpulife {

Trial timed_trial(const Strings& command, const RunOptions& options) {
  return {.series = {.condition = {.workload = timed_program,
                                   .program = Path(command.at(0)).filename().string()}},
          .invocation = {.program = {.command = command,
                                     .until = options.until,
                                     .prepare = options.prepare,
                                     .unattended = true},
                         .timeout = options.timeout}};
}

Trial traced_trial(Trial timed) {
  Trial trial{.series = {.condition = std::move(timed.series.condition),
                         .side = timed.series.side,
                         .trial = trial_kind::attribution},
              .invocation = std::move(timed.invocation),
              .warms_up = false};
  trial.invocation.profiled = true;
  trial.invocation.program.keeps_results = false;
  if (trial.invocation.program.until.event.empty())
    trial.invocation.program.until = {ready_event::exit};
  return trial;
}

Facts settings_of(const RunOptions& options) {
  Facts settings;
  if (!options.until.event.empty())
    settings[setting_key::until] = ready_condition_text(options.until);
  if (!options.prepare.empty()) settings[setting_key::command_prepare] = options.prepare;
  return settings;
}

std::string command_text(const Strings& command) {
  Strings words;
  // A script of several lines stays readable, which it does not as a word for pasting.
  for (const auto& word : command) {
    words.push_back(contains(word, "\n") ? "'" + replace_all(word, "'", "'\\''") + "'"
                                         : shell_word(word));
  }
  return join(words, " ");
}

std::vector<GpuWork> work_of(const Trial& traced) {
  std::vector<const Series*> processes;
  processes.reserve(traced.processes.size());
  for (const auto& process : traced.processes) processes.push_back(&process);
  return work_of_runs(processes);
}

}  // namespace gpulife
