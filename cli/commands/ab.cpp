#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "command.hpp"
#include "console.hpp"
#include "driver_output.hpp"
#include "features/diff/public.hpp"
#include "features/run/public.hpp"
#include "measuring_flags.hpp"
#include "program/program_executor.hpp"
#include "program_flags.hpp"
#include "record_output.hpp"
#include "support/clock.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

ProgressListener progress_of_sides() {
  if (auto line = progress_line()) return line;
  return once_if_long(
      [](const Progress& progress) { print_message(progress_text(progress) + "."); },
      monotonic_seconds);
}

EnvironmentChanges side_from(const Arguments& arguments, const std::string& flag) {
  EnvironmentChanges changes;
  for (const auto& assignment : arguments.list(flag)) {
    if (assignment.empty()) continue;
    const auto at = assignment.find('=');
    const auto name = assignment.substr(0, at);
    if (at == std::string::npos || name.empty() || contains(name, " ") || changes.contains(name)) {
      reject_value(flag, assignment, "VAR=VALUE, once for each variable");
    }
    changes[name] = assignment.substr(at + 1);
  }
  return changes;
}

ProgramSide program_side(const Arguments& arguments, const std::string& side) {
  const auto flag = side + "-command";
  const auto& words = arguments.operands;
  if (words.empty() == !arguments.has(flag)) {
    throw InputError(
        "'ab' needs something to run on each side. Give either '-- PROGRAM ARGS...', or both "
        "--a-command and --b-command.");
  }
  if (!words.empty()) return {words, command_text(words), side_from(arguments, side)};
  if (trim(arguments.text(flag)).empty())
    reject_value(flag, arguments.text(flag), "a shell command");
  return shell_side(arguments.text(flag), side_from(arguments, side));
}

Record measure_given_drivers(const Arguments& arguments, std::unique_ptr<Executor>& executor) {
  for (const auto* flag : {"a", "b", "a-command", "b-command"}) {
    if (arguments.has(flag))
      throw InputError(fmt::format("--driver chooses the sides itself. Leave --{} out.", flag));
  }
  const auto drivers = arguments.list("driver");
  if (contains(drivers, "")) reject_value("driver", "", "a path, or 'installed'");
  const auto criteria = criteria_from(arguments, paired_criteria());
  if (arguments.operands.empty()) {
    refuse_program_flags(arguments);
    const DriverAbRequest request{drivers, table_request_from(arguments), criteria,
                                  limits_from(arguments)};
    executor = std::make_unique<WorkerExecutor>(tags_from(arguments), progress_of_sides());
    return measure_drivers(*executor, request);
  }
  const auto program = program_side(arguments, "a");
  const ProgramAbRequest request{program, program, run_options_from(arguments), criteria,
                                 limits_from(arguments)};
  executor = std::make_unique<ProgramExecutor>(tags_from(arguments), progress_of_sides());
  return measure_program_drivers(*executor, request, drivers);
}

// The executor is the caller's to keep, so that a signal cannot cut the saving short.
Record measure_sides(const Arguments& arguments, std::unique_ptr<Executor>& executor) {
  if (arguments.has("driver")) return measure_given_drivers(arguments, executor);
  const auto criteria = criteria_from(arguments, paired_criteria());
  if (arguments.operands.empty() && !arguments.has("a-command") && !arguments.has("b-command")) {
    refuse_program_flags(arguments);
    const AbRequest request{side_from(arguments, "a"), side_from(arguments, "b"),
                            table_request_from(arguments), criteria, limits_from(arguments)};
    executor = std::make_unique<WorkerExecutor>(tags_from(arguments), progress_of_sides());
    return measure_ab(*executor, request);
  }
  const ProgramAbRequest request{program_side(arguments, "a"), program_side(arguments, "b"),
                                 run_options_from(arguments), criteria, limits_from(arguments)};
  executor = std::make_unique<ProgramExecutor>(tags_from(arguments), progress_of_sides());
  return measure_program_ab(*executor, request);
}

ExitStatus compare_environments(const Arguments& arguments) {
  RecordSaver saver(arguments);
  std::unique_ptr<Executor> executor;
  const auto record = redacted_if_asked(measure_sides(arguments, executor), arguments);

  saver.save(record);
  if (compares_drivers(record)) return saver.unless_lost(print_drivers(record, arguments));
  SummaryStore store;
  const auto comparison = compare_sides(record, paired_criteria(record.settings), store);
  Output output(arguments);
  auto report = comparison_report(comparison, output.layout());
  report.notes = [&] { return lifecycle_notes({&record, 1}); };
  output.print(report);
  const auto verdict = status_for(comparison, arguments);
  if (verdict == ExitStatus::fine && comparison.series.empty()) return ExitStatus::not_measured;
  const bool whole = measured_all_sides(record);
  return saver.unless_lost(verdict != ExitStatus::fine || whole ? verdict
                                                                : ExitStatus::not_measured);
}

}  // namespace

Command ab_command() {
  const Flags own{
      {"driver", "PATH", "an unpacked driver to compare, or 'installed'; repeat it for more",
       repeated_value()},
      {"a", "VAR=VALUE", "set a variable on side A; repeat it for more", repeated_value()},
      {"b", "VAR=VALUE", "set a variable on side B; repeat it for more", repeated_value()},
      {"a-command", "CMD", "a shell command for side A, in place of '-- PROGRAM'",
       name_value(Names::command)},
      {"b-command", "CMD", "a shell command for side B", name_value(Names::command)},
      with_help("threshold", fmt::format("the smallest change that counts (default: {})",
                                         format_percent(paired_threshold))),
      with_help("runs", "samples for each side (default: until the answer is clear)"),
      with_help("budget", fmt::format("the most time for sampling (default: {}; with --driver {}; "
                                      "for any program {}; no limit with --runs)",
                                      time_word(usual_paired_budget),
                                      time_word(diff_tuning::usual_drivers_budget),
                                      time_word(usual_program_budget))),
      with_help("timeout",
                fmt::format("the most time for one sample (default: {}; for a program {}, or the "
                            "budget if that is longer)",
                            time_word(usual_timeout_seconds), time_word(usual_program_budget)))};
  return {
      .name = "ab",
      .operands = "[-- PROGRAM ARGS...]",
      .summary = "compare two drivers, settings or commands by running them in turn",
      .examples = {{{"Compare an unpacked driver with the installed one",
                     "gpulife ab --driver /opt/new-driver"},
                    {"See what a variable does on this machine",
                     "gpulife ab --a MALLOC_ARENA_MAX=1 --b MALLOC_ARENA_MAX=8"},
                    {"See what a variable does to your program's start",
                     "gpulife ab --b OMP_NUM_THREADS=1 --until first-kernel -- python train.py"},
                    {"Compare two builds of a program",
                     "gpulife ab --a-command old/app --b-command new/app"}}},
      .statuses = {{"0", "B was not shown to be slower"},
                   {"1",
                    "B is slower, or only B fails; with --strict, also an inconclusive answer"},
                   {"2", "wrong usage, or a file could not be saved"},
                   {"3", "something could not be measured, or a driver cannot run here"}},
      .flags = flags_of({{"Common flags", "driver a b steps output"},
                         {"The verdict", "threshold min-delta strict"},
                         {"Sampling", "budget runs timeout"},
                         {"Only for a program", "a-command b-command until prepare"},
                         {"Only for the node, with no program",
                          "gpus backend devices platform device-type no-hide cache source "
                          "build-options buffer-size context processes"},
                         {"Other flags", "label name redact"}},
                        own),
      .run = compare_environments,
      .once_per_node = true};
}

}  // namespace gpulife
