#include "command.hpp"
#include "console.hpp"
#include "features/run/public.hpp"
#include "measuring_flags.hpp"
#include "record_output.hpp"

namespace gpulife {
namespace {

ExitStatus run_table(const Arguments& arguments) {
  const auto request = table_request_from(arguments);
  Output output(arguments);
  auto limits = limits_from(arguments);
  limits.is_saved = arguments.has("output") || output.format().part == Part::json;
  RecordSaver saver(arguments);

  WorkerExecutor executor(tags_from(arguments), progress_line());
  const auto record = redacted_if_asked(measure_table(executor, request, limits), arguments);

  saver.save(record);
  const auto report = lifecycle_report({&record, 1}, output.layout());
  const bool written = write_textfile(arguments, report);
  output.print(report);
  return saver.unless_lost(written ? measuring_status(record) : ExitStatus::wrong_usage);
}

}  // namespace

Command run_command() {
  return {.name = "run",
          .summary = "time each step of a GPU context on this machine",
          .examples = {{{"Time each step, with one GPU and with all", "gpulife run"},
                        {"Save the record, to compare it later", "gpulife run -o before.json"},
                        {"Time every GPU count, and make a page with charts",
                         "gpulife run --gpus sweep --format html > report.html"},
                        {"Time the first build of your own kernel",
                         "gpulife run --source kernel.cl --cache cold"}}},
          .statuses = {{"0", "everything was measured"},
                       {"2", "wrong usage, or a file could not be saved"},
                       {"3", "something could not be measured; the rest is printed and saved"}},
          .flags = flags_of({{"Common flags", "gpus backend steps output"},
                             {"Devices", "devices platform device-type no-hide"},
                             {"Sampling", "runs budget timeout"},
                             {"The work that is timed",
                              "cache source build-options buffer-size context processes"},
                             {"Other flags", "textfile label name redact"}}),
          .parts = {Part::document, Part::rows, Part::published_rows, Part::json, Part::metrics},
          .run = run_table,
          .once_per_node = true};
}

}  // namespace gpulife
