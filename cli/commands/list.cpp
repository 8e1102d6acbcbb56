#include <fmt/core.h>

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
  const Flags own{with_help(
      "timeout", fmt::format("the most time for one API to list its devices (default: {})",
                             time_word(usual_timeout_seconds)))};
  return {
      .name = "list",
      .summary = "list the APIs, platforms and devices, and why any is unusable",
      .examples = {{{"List every device, with its index for --devices", "gpulife list"},
                    {"Save the list as a record", "gpulife list -o devices.json"},
                    {"Make rows for an inventory", "gpulife list --format csv > devices.csv"},
                    {"Wait less for a driver that may hang", "gpulife list --timeout 10s"}}},
      .statuses = {{"0", "every installed API answered, even if it has no device"},
                   {"2", "wrong usage, or a file could not be saved"},
                   {"3", "an API failed, crashed or hung"}},
      .flags = flags_of(
          {{"Common flags", "backend output"}, {"Other flags", "timeout label name redact"}}, own),
      .run = list_devices,
      .once_per_node = true};
}

}  // namespace gpulife
