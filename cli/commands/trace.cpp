#include <fmt/core.h>

#include "command.hpp"
#include "console.hpp"
#include "features/trace/public.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/launcher.hpp"
#include "measuring_flags.hpp"
#include "program/program_executor.hpp"
#include "program/ready_condition.hpp"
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
        timeline.dropped == 0 ? ""
                              : fmt::format(", without the last {} calls, for which it has no room",
                                            timeline.dropped)));
    return true;
  } catch (const std::system_error& error) {
    print_message(fmt::format("cannot save {}.", error.what()));
    return false;
  }
}

ExitStatus trace_command_line(const Arguments& arguments) {
  if (arguments.operands.empty())
    throw InputError("'trace' needs a program: gpulife trace -- PROGRAM ARGS...");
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
    print_message(fmt::format("cannot run {}: {}.", arguments.operands[0],
                              errno_text(executor.last_run().start_error)));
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
      {"timeout", "TIME", "stop a run that takes longer (default: no limit)", time_value()},
      {"timeline", "FILE", "also save the calls as Chrome trace JSON, which Perfetto opens",
       name_value(Names::output_file)},
      with_help("steps", "also list every kind of call")};
  return {.name = "trace",
          .operands = "-- PROGRAM ARGS...",
          .summary = "the same table for your own program, on standard error",
          .flags = flags_of(own, "until redact output label name"),
          .run = trace_command_line};
}

}  // namespace gpulife
