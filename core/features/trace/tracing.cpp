#include "features/trace/tracing.hpp"

#include "compare/program_trials.hpp"
#include "features/trace/rules/trace_rules.hpp"

namespace gpulife {

Record trace_program(Executor& executor, const TraceRequest& request) {
  auto record = executor.new_record(record_kind::trace);
  record.settings = settings_of(RunOptions{request.until});
  record.settings[setting_key::command] = command_text(request.command);
  Trials trials{{.invocation = {.program = {.command = request.command,
                                            .until = request.until,
                                            .only_run = request.runs == 1,
                                            .wants_timeline = request.wants_timeline},
                                .timeout = request.timeout,
                                .profiled = true},
                 .warms_up = false}};
  run_experiment(trials, executor, FixedRuns(request.runs));
  record.series = std::move(trials[0].processes);
  record.notes = std::move(trials[0].notes);
  record.interrupted = executor.stop_requested();
  record.findings = diagnose(Evidence(record), trace_rules());
  return record;
}

}  // namespace gpulife
