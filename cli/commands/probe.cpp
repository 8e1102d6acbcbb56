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
  if (arguments.has("duration") && arguments.has("budget"))
    throw InputError("--duration already says how long to watch. Leave --budget out.");
  if (arguments.has("interval") && !arguments.has("duration"))
    throw InputError("--interval says how often a watch saves. Add its length: '--duration 10m'.");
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
      with_help("budget",
                fmt::format("the most time for the probe (default: {}; no limit with --runs)",
                            time_word(probe_tuning::usual_budget))),
      with_help(
          "runs",
          fmt::format("how many fresh processes to measure (default: {}, if the budget allows)",
                      least_samples)),
      {"buffer-size", "SIZE",
       fmt::format("the largest size (default: transfer {}, memory {})",
                   size_word(probe_tuning::usual_copy_bytes),
                   size_word(probe_tuning::usual_largest_allocation)),
       size_value(64U << 10U)},
      {"managed", "", "memory: also try managed memory, which can hang a full GPU"},
      {"duration", "TIME", "keep watching for this long, such as 10m or 5d", time_value()},
      // A minute of launches is what one worker can report.
      {"interval", "TIME",
       fmt::format("how often the watch saves (default: {}; {} if it lasts a day or more)",
                   time_word(probe_tuning::usual_interval),
                   time_word(probe_tuning::long_watch_interval)),
       time_value(0, 60, "a time above zero and of at most 60s")}};
  return {.name = "probe",
          .operands = join(probe_names(), "|"),
          .summary = "measure copies, allocation, launch jitter or leaks",
          .examples = {{{"Time copies to and from each GPU", "gpulife probe transfer"},
                        {"Time allocating and freeing GPU memory", "gpulife probe memory"},
                        {"Watch for slow kernel launches for ten minutes",
                         "gpulife probe jitter --duration 10m -o watch.json"},
                        {"See whether the driver leaks with each context", "gpulife probe leak"}}},
          .statuses = {{"0", "the probe ran; there may be warnings"},
                       {"1", "a GPU hung or gave a wrong result"},
                       {"2", "wrong usage, or a file could not be saved"},
                       {"3", "something could not be measured"}},
          .flags = flags_of({{"Common flags", "devices backend budget output"},
                             {"Only for transfer and memory", "runs buffer-size managed"},
                             {"Only for jitter", "duration interval"},
                             {"Other flags", "platform device-type timeout label name redact"}},
                            own),
          .run = probe_node,
          .once_per_node = true};
}

}  // namespace gpulife
