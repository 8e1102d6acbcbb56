#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "features/run/public.hpp"
#include "measuring_flags.hpp"
#include "record_output.hpp"

namespace gpulife {
namespace {

ExitStatus list_devices(const Arguments& arguments) {
  const auto request = table_request_from(arguments);
  RecordSaver saver(arguments);

  WorkerExecutor executor(tags_from(arguments), progress_line());
  const auto record = redacted_if_asked(list_node(executor, request), arguments);

  saver.save(record);
  Output(arguments).print(inventory_report(record));
  const bool any_broken = std::ranges::any_of(record.backends, [](const Backend& backend) {
    return !backend.survey.ok() && backend.survey.status != status::absent;
  });
  return saver.unless_lost(any_broken ? ExitStatus::not_measured : ExitStatus::fine);
}

}  // namespace

Command list_command() {
  return {.name = "list",
          .summary = "backends, platforms and devices, and why any is unusable",
          .flags = flags_of({with_help("timeout", "the most time for one API to list its devices")},
                            "backend output label name"),
          .run = list_devices,
          .once_per_node = true};
}

}  // namespace gpulife
