#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "features/probe/public.hpp"
#include "measuring_flags.hpp"
#include "record_output.hpp"
#include "redacting.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

std::string probe_name_from(const Arguments& arguments) {
  const auto& words = arguments.operands;
  if (words.size() == 1 && contains(probe_names(), lower(words[0]))) return lower(words[0]);
  const auto meant =
      words.size() == 1 ? closest_match(lower(words[0]), probe_names()) : std::nullopt;
  throw InputError(fmt::format(
      "'probe' takes one of {}.{}", spoken_list(probe_names(), "or"),
      meant ? " Did you mean '" + *meant + "'?" : " 'gpulife doctor --deep' runs them all."));
}

void refuse_other_probes_flags(const Arguments& arguments, const std::string& name) {
  const std::map<std::string, Strings> owners{
      {"managed", {workload::memory}},
      {"duration", {workload::jitter}},
      {"interval", {workload::jitter}},
      {"runs", {workload::transfer, workload::memory}},
      {"buffer-size", {workload::transfer, workload::memory}}};
  for (const auto& [flag, probes] : owners) {
    if (!arguments.has(flag) || contains(probes, name)) continue;
    throw InputError(fmt::format("--{} is for probe {}, not {}. Leave it out.", flag,
                                 spoken_list(probes), name));
  }
  if (arguments.has("duration") ? arguments.has("budget") : arguments.has("interval")) {
    throw InputError(
        "a watch is set by --duration, with or without --interval, and takes no --budget.");
  }
}

ProbeRequest probe_request_from(const Arguments& arguments) {
  const auto name = probe_name_from(arguments);
  refuse_other_probes_flags(arguments, name);
  const auto table = table_request_from(arguments);
  return {name, table.selection, table.workload.timeout, arguments.has("managed"),
          arguments.get<std::uint64_t>("buffer-size")};
}

ExitStatus watch_jitter(const Arguments& arguments, const ProbeRequest& request) {
  WatchTimes times{*arguments.get<double>("duration")};
  times.interval = arguments.get<double>("interval").value_or(times.interval);
  auto place = output_of_this_node(arguments);
  // A long watch is never left without a file.
  if (!times.is_short() && !place) place = "./";
  WatchFile file(destination_at(place), place.value_or(""), redactor(), print_message);
  WorkerExecutor executor(tags_from(arguments), progress_line());
  const auto record = redacted_if_asked(keep_watch(executor, request, times, file), arguments);
  if (times.is_short()) file.replace_with(record);
  Output(arguments).print(probe_report({&record, 1}));
  return file.failed() ? ExitStatus::wrong_usage : diagnosis_status(record);
}

ExitStatus probe_node(const Arguments& arguments) {
  const auto request = probe_request_from(arguments);
  if (arguments.has("duration")) return watch_jitter(arguments, request);
  const auto limits = limits_from(arguments);
  RecordSaver saver(arguments);
  WorkerExecutor executor(tags_from(arguments), progress_line());
  const auto record = redacted_if_asked(run_probe(executor, request, limits), arguments);
  saver.save(record);
  Output(arguments).print(probe_report({&record, 1}));
  return saver.unless_lost(diagnosis_status(record));
}

}  // namespace

Command probe_command() {
  const Flags own{
      with_help("runs", "transfer, memory: how many fresh processes to measure"),
      {"buffer-size", "SIZE", "the largest size (default: transfer 64MiB, memory 512MiB)",
       size_value(64U << 10U)},
      {"managed", "", "memory: also try managed memory, which can hang a full GPU"},
      {"duration", "TIME", "jitter: keep watching for this long, such as 10m or 5d", time_value()},
      // A minute of launches is what one worker can report.
      {"interval", "TIME", "jitter: how often a watch saves (default: 10s; from a day on, 60s)",
       time_value(0, 60, "a time above zero and of at most 60s")}};
  return {.name = "probe",
          .operands = join(probe_names(), "|"),
          .summary = "the slowdowns that come after start-up",
          .flags = flags_of(
              own, "backend platform device-type devices budget timeout output label name"),
          .run = probe_node,
          .once_per_node = true};
}

}  // namespace gpulife
