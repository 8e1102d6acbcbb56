#include "command.hpp"
#include "console.hpp"
#include "measuring_flags.hpp"
#include "record_output.hpp"

namespace gpulife {
namespace {

ExitStatus run_table(const Arguments& arguments) {
  const auto selection = selection_from(arguments);
  const DeviceCounts counts(arguments.text("gpus", "1,all"));
  const auto workload = workload_from(arguments);
  TableSampling sampling(limits_from(arguments));
  RecordSaver saver(arguments);

  Laboratory laboratory(tags_from(arguments), progress_line());
  const auto survey =
      laboratory.survey({.backends = selection.backends, .timeout = workload.timeout});
  auto plan = laboratory.supervisor().stop_requested()
                  ? Plan()
                  : plan_table(survey, selection, counts, workload);
  laboratory.sample(plan.trials, sampling);
  const auto record = laboratory.record("run", survey, plan, workload.timeout);

  saver.save(record);
  print_lifecycle({record}, arguments);
  return saver.unless_lost(measuring_status(record));
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "the lifecycle table for this machine",
          .flags = measuring_flags_and({}),
          .formats = {"table", "classic", "markdown", "csv", "json"},
          .run = run_table};
}

}  // namespace gpulife
