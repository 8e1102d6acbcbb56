#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "features/trace/public.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/launcher.hpp"
#include "measuring_flags.hpp"
#include "program/program_executor.hpp"
#include "program/ready_condition.hpp"
#include "program_flags.hpp"
#include "record_output.hpp"
#include "redacting.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

// Under a launcher, out.json becomes out.rank3.json. A directory needs no help.
std::optional<std::string> file_of_this_rank(const Arguments& arguments, const std::string& flag) {
  const auto rank = parallel_rank(environment_with({}));
  Path path = arguments.text(flag);
  std::error_code ignored;
  if (!rank || !path.has_filename() || is_stream(path) ||
      std::filesystem::is_directory(path, ignored))
    return arguments.get<std::string>(flag);
  return path.replace_extension(fmt::format("rank{}{}", *rank, path.extension().string()));
}

Path timeline_file(const Arguments& arguments) {
  Path path = file_of_this_rank(arguments, "timeline").value_or("");
  try {
    if (arguments.has("timeline")) require_writable(path);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot save to {}: {}. Give --timeline a writable file.",
                                 path.string(), error.code().message()));
  }
  return path;
}

// It says so, and is false, if the file could not be written.
bool save_timeline(const Path& path, const Timeline& timeline) {
  try {
    write_atomically(
        path, timeline_json(redactor() != nullptr ? redactor()->redacted(timeline) : timeline));
    print_message(fmt::format(
        "saved {}{}", path.string(),
        timeline.dropped == 0
            ? ""
            : fmt::format(", but it had no room for the last {} calls", timeline.dropped)));
    return true;
  } catch (const std::system_error& error) {
    print_message(fmt::format("cannot save {}.", error.what()));
    return false;
  }
}

ExitStatus trace_command_line(const Arguments& arguments) {
  if (arguments.operands.empty())
    throw InputError("'trace' needs a program, as in 'gpulife trace -- python train.py'.");
  RecordSaver saver(file_of_this_rank(arguments, "output"));
  const auto timeline = timeline_file(arguments);
  TraceRequest request{arguments.operands, limits_from(arguments).runs.value_or(1),
                       !timeline.empty()};
  if (arguments.has("until")) request.until = parse_ready_condition(arguments.text("until"));
  request.timeout = arguments.get<double>("timeout").value_or(unlimited);
  ProgramExecutor executor(tags_from(arguments), nullptr);
  if (!is_stream(arguments.text("output")) && !is_stream(timeline))
    executor.hand_over_streams_to_run(request.runs);
  auto traced = trace_program(executor, request);
  if (executor.last_run().start_error != 0) {
    print_message(start_failure_text(arguments.operands[0], executor.last_run().start_error));
    end_like(executor.last_run().wait_status);
  }

  for (const auto& note : executor.notes_on_input()) print_message(text_of(note));
  const auto record = redacted_if_asked(std::move(traced), arguments);
  saver.save(record);
  const bool has_timeline = timeline.empty() || save_timeline(timeline, executor.timeline());
  Output output(arguments, STDERR_FILENO);
  output.print(trace_report({&record, 1}, output.layout()));
  const auto& last = executor.last_run();
  // A program's own failure keeps its status.
  const bool saved = has_timeline && !saver.lost();
  if (!saved && (last.wait_status == 0 || last.ended_well())) return ExitStatus::wrong_usage;
  if (last.wait_status == 0 && !last.ended_well()) return ExitStatus::not_measured;
  end_like(last.wait_status);
}

}  // namespace

Command trace_command() {
  const Flags own{
      with_help("runs", "how many times to run the program (default: 1)"),
      with_help("timeout", "stop a run that takes longer (default: no limit)"),
      {"timeline", "FILE", "also save the calls as Chrome trace JSON, which Perfetto opens",
       output_value(".json")},
      with_help("steps", "show the details, and every kind of call")};
  return {.name = "trace",
          .operands = "-- PROGRAM ARGS...",
          .summary = "show where your own program's start goes (on standard error)",
          .examples = {{{"Trace a program from its start to its exit",
                         "gpulife trace -- python train.py"},
                        {"Stop it at its first kernel",
                         "gpulife trace --until first-kernel -- python train.py"},
                        {"Time a server until its port is open",
                         "gpulife trace --until port:8000 --timeout 5m -- python serve.py"},
                        {"Save seven runs, for 'gpulife diff' or 'gpulife show'",
                         "gpulife trace --runs 7 -o before.json -- ./app"}}},
          .statuses = {{"0", "the program succeeded, or was ready as --until asks"},
                       {"2", "wrong usage, or a file could not be saved"},
                       {"3", "the program was not ready, or not done, in time"},
                       {"other", "the program's own status, which may also be 2 or 3"}},
          .flags = flags_of({{"Common flags", "until steps output"},
                             {"Other flags", "runs timeout timeline label name redact"}},
                            own),
          .run = trace_command_line,
          .is_saved_to_show = true};
}

}  // namespace gpulife
