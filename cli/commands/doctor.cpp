#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "features/doctor/public.hpp"
#include "features/faster/public.hpp"
#include "findings/node_tuning.hpp"
#include "measure/node/environment.hpp"
#include "measuring_flags.hpp"
#include "program/program_executor.hpp"
#include "program_flags.hpp"
#include "record_output.hpp"
#include "redacting.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// It says what happened, and is false if remedies could not be saved.
bool save_settings(const Path& path, const Record& record) {
  try {
    print_message(
        add_to_settings_file(path, record)
            ? "saved " + path.string()
            : fmt::format("there is no remedy to save, so {} was not written.", path.string()));
    return true;
  } catch (const InputError& error) {
    print_message(error.what());
    return false;
  }
}

// In a log, which has no progress line, each trial gets a line of its own.
ProgressListener progress_of_steps() {
  if (auto line = progress_line()) return line;
  return [last = std::string()](const Progress& progress) mutable {
    if (!progress.seconds_left || progress.activity == last) return;
    last = progress.activity;
    print_message(progress_text(progress) + ".");
  };
}

ExitStatus diagnose_program(const Arguments& arguments) {
  const ProgramDoctorRequest request{arguments.operands, run_options_from(arguments),
                                     limits_from(arguments).budget.value_or(usual_program_budget),
                                     environment_with({})};
  RecordSaver saver(arguments);
  const Path file = arguments.text("save-env");
  if (arguments.has("save-env")) require_settings_file(file);
  print_message(
      fmt::format("the doctor runs {} many times, for up to {} (--budget). Ctrl-C stops it, and "
                  "keeps the results so far.",
                  arguments.has("redact") ? "the program" : request.command[0],
                  format_duration(request.budget)));
  ProgramExecutor executor(tags_from(arguments), progress_of_steps());
  const auto whole = run_program_doctor(executor, request);
  const bool saved = !file.empty() && save_settings(file, whole);
  const auto record = redacted_if_asked(whole, arguments);

  saver.save(record);
  const auto saved_as = saved ? redacted_if_asked(Privacy::path, file.string()) : "";
  Output output(arguments);
  output.print(remedies_report(record, saved_as, output.layout()));
  if (!file.empty() && !saved) return ExitStatus::wrong_usage;
  const bool is_whole = !record.interrupted && RemedyTrials(record).failure == nullptr;
  return saver.unless_lost(is_whole ? ExitStatus::fine : ExitStatus::not_measured);
}

ExitStatus diagnose_node(const Arguments& arguments) {
  refuse_program_flags(arguments);
  const auto request = table_request_from(arguments);
  const auto budget = limits_from(arguments).budget;
  RecordSaver saver(arguments);
  WorkerExecutor executor(tags_from(arguments), progress_line());
  const auto record =
      redacted_if_asked(run_doctor(executor, request, budget, arguments.has("deep")), arguments);

  saver.save(record);
  Output output(arguments);
  output.print(doctor_report(record, output.layout()));
  return saver.unless_lost(diagnosis_status(record));
}

}  // namespace

Command doctor_command() {
  const Flags own{
      for_workload({"deep", "", "also run the probes, in short form"}),
      for_program({"save-env", "FILE", "save the remedies that helped, for sh to source",
                   output_value(".sh")}),
      with_help(
          "budget",
          fmt::format(
              "the most time to spend (default: {}, and up to {} on a slow node; for a program {})",
              time_word(node_tuning::usual_budget), time_word(node_tuning::longest_budget),
              time_word(usual_program_budget))),
      with_help("timeout",
                fmt::format("the most time for one sample (default: {}; for a program the budget, "
                            "and after its first run {} times that run plus {})",
                            time_word(usual_timeout_seconds), faster_tuning::timeout_runs,
                            time_word(faster_tuning::timeout_seconds)))};
  return {
      .name = "doctor",
      .operands = "[-- PROGRAM ARGS...]",
      .summary = "find out why a node or a program starts slowly, and what to do",
      .examples = {{{"Examine this node", "gpulife doctor"},
                    {"Also look for slowdowns after the start", "gpulife doctor --deep"},
                    {"Try remedies on your program, and save those that help",
                     "gpulife doctor --save-env fast.sh -- python train.py"},
                    {"Do that for a server, which never exits",
                     "gpulife doctor --until port:8000 -- python serve.py"}}},
      .statuses = {{"0", "no critical finding; there may be warnings or remedies"},
                   {"1", "the node has a critical finding"},
                   {"2", "wrong usage, or a file could not be saved"},
                   {"3",
                    "something could not be measured, the program failed, or you pressed Ctrl-C"}},
      .flags = flags_of(
          {{"Common flags", "budget steps output"},
           {"Only for a program", "until save-env prepare"},
           {"Only for the node, with no program", "deep backend devices platform device-type"},
           {"Other flags", "timeout label name redact"}},
          own),
      .run =
          [](const Arguments& arguments) {
            return arguments.operands.empty() ? diagnose_node(arguments)
                                              : diagnose_program(arguments);
          },
      .once_per_node = true};
}

}  // namespace gpulife
