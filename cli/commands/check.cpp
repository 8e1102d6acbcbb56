#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <future>

#include "command.hpp"
#include "console.hpp"
#include "features/check/public.hpp"
#include "measure/node/caller_environment.hpp"
#include "measure/node/node_facts.hpp"
#include "measuring_flags.hpp"
#include "output_files.hpp"
#include "output_names.hpp"
#include "policy_flag.hpp"
#include "record/text/series_text.hpp"
#include "record_output.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

TimeLimit time_limit_from(const std::string& text) {
  const auto at = text.find('=');
  const auto part = lower(trim(text.substr(0, at)));
  const double seconds =
      at == std::string::npos ? 0 : parse_duration(trim(text.substr(at + 1))).value_or(0);
  if (seconds <= 0) reject_value("max", text, "a part and a time above zero, such as setup=2s");
  if (const auto measure = measure_named(part)) return {*measure, seconds};
  reject_value("max", part, "a limit on " + spoken_list(part_names(), "or"));
}

std::string node_from(const Arguments& arguments) {
  return arguments.get<std::string>("name").value_or(node_name());
}

HealthCriteria health_criteria_from(const Arguments& arguments) {
  HealthCriteria criteria{.deadline = *arguments.get<double>("deadline"),
                          .expected_gpus = arguments.get<int>("expect-gpus"),
                          .backends_named = arguments.has("backend"),
                          .policy = policy_from(arguments),
                          .node = node_from(arguments)};
  for (const auto& text : arguments.list("max")) criteria.limits.push_back(time_limit_from(text));
  if (arguments.has("baseline")) criteria.baseline = load_records(arguments.text("baseline"));
  return criteria;
}

StatusRules status_rules_from(const Arguments& arguments) {
  return {.nagios = arguments.text("status") == "nagios", .strict = arguments.has("strict")};
}

ExitStatus status_if_unchecked(const Arguments& arguments) {
  return static_cast<ExitStatus>(unchecked_status(status_rules_from(arguments)));
}

ExitStatus report_health(const Record& record, const Arguments& arguments, Watchdog& watchdog) {
  const auto save = [&] {
    RecordSaver saver(arguments);
    saver.save(record);
    return !saver.lost();
  };
  const auto write_metrics = [&] { return write_textfile(arguments, check_report(record)); };
  const auto print = [&] {
    Output(arguments).print(check_report(record));
    return true;
  };
  const auto rules = status_rules_from(arguments);
  const bool written = watchdog.write_all({{"saving the record", save},
                                           {"writing the --textfile", write_metrics},
                                           {"printing the result", print}},
                                          check_status(record, rules, true));
  return static_cast<ExitStatus>(check_status(record, rules, !written));
}

ExitStatus check_node(const Arguments& arguments) {
  const double began = monotonic_seconds();
  // A reader that has gone is then an error like any other. Unlike SIG_IGN, no child inherits this.
  std::signal(SIGPIPE, [](int) {});
  const int unchecked = unchecked_status(status_rules_from(arguments));
  std::optional<Watchdog> watchdog;
  std::future<void> clashes;
  bool outputs_clash = false;
  try {
    // A refused --deadline reads as 0, and the --textfile must still be written.
    watchdog.emplace(std::max(1.0, *arguments.get<double>("deadline")), print_message);
    // An output on a dead file server must not keep the GPUs from being checked.
    clashes = std::async(std::launch::async, [&] { refuse_clashing_outputs(arguments); });
    if (clashes.wait_for(watchdog->patience_with_a_file()) == std::future_status::ready) {
      outputs_clash = true;  // It stays so if the next line throws.
      clashes.get();
      outputs_clash = false;
    }
    arguments.require_valid();
    refuse_misnamed_outputs(check_command(), arguments);
    watchdog->set_activity(arguments.has("policy") ? "reading the --policy or the --baseline"
                                                   : "reading the --baseline",
                           unchecked);
    const auto criteria = health_criteria_from(arguments);
    watchdog->set_activity("looking at HOME", unchecked);
    std::optional<ScratchDirectory> spare_home(std::in_place);
    const auto repaired = repair_caller_environment(*spare_home);
    watchdog->set_activity("reading the node's facts", unchecked);
    WorkerExecutor executor(tags_from(arguments), nullptr);
    auto record = check_health(executor, table_request_from(arguments).selection, criteria, began);
    if (!repaired.empty()) record.settings[setting_key::caller_repaired] = repaired;
    spare_home.reset();
    return report_health(redacted_if_asked(std::move(record), arguments), arguments, *watchdog);
  } catch (const std::exception& error) {
    if (watchdog) watchdog->set_activity("writing the --textfile", unchecked);
    const auto record = redacted_if_asked(
        unchecked_record(node_from(arguments), arguments.text("label")), arguments);
    if (!outputs_clash && !is_misnamed(arguments, "textfile"))
      write_textfile(arguments, check_report(record));
    const bool from_system = dynamic_cast<const InputError*>(&error) == nullptr;
    const auto limit = from_system ? fact(caller_problems(), setting_key::caller_low_limit) : "";
    print_error(error, said_if_known(". Your {}, which may be too low.", limit));
    return status_if_unchecked(arguments);
  }
}

}  // namespace

Command check_command() {
  const Flags own{
      {"deadline", "TIME", "the most time for the whole command",
       time_value(1, 86400, "a time from 1s to a day"), time_word(HealthCriteria().deadline)},
      {"expect-gpus", "N", "fail if fewer GPUs are found", count_value(4096)},
      {"max", "PART=TIME",
       "fail if a column or step takes longer, as in setup=2s; repeat it for more", list_value()},
      {"baseline", "FILE", "warn if the node is slower than this saved record",
       name_value(Names::input_file)},
      {"status", "STYLE", "which exit statuses to use: plain or nagios",
       choice_value({"plain", "nagios"}), "plain"},
      with_help("strict", "also fail if a GPU could not be tested, or if all are busy"),
      with_help("device-type", "gpu, cpu or all (default: gpu)")};
  return {
      .name = "check",
      .summary = "test that every GPU works: pass or fail, for a scheduler",
      .examples = {{{"Test every GPU", "gpulife check"},
                    {"Before a job: require 8 GPUs, and answer within 20 seconds",
                     "gpulife check --expect-gpus 8 --deadline 20s"},
                    {"Also fail a node that starts slowly", "gpulife check --max setup=2s"},
                    {"Write metrics for the Prometheus node exporter",
                     "gpulife check --textfile gpulife.prom"}}},
      .statuses = {{"0", "the node passed"},
                   {"1", "the node failed: take it out of service"},
                   {"2", "wrong usage, the check could not run, or its result could not be saved"},
                   {"nagios", "with '--status nagios': 0 fine, 1 warning, 2 critical, 3 unknown"}},
      .flags = flags_of({{"Common flags", "expect-gpus deadline max strict output"},
                         {"Monitoring", "status textfile baseline policy"},
                         {"Devices", "backend devices platform device-type"},
                         {"Other flags", "label name redact"}},
                        own),
      .parts = {Part::document, Part::json, Part::metrics},
      .run = check_node,
      .once_per_node = true,
      .is_saved_to_show = true,
      .checks_values = true,
      .usage_status = status_if_unchecked};
}

}  // namespace gpulife
