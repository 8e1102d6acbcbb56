#include <fmt/core.h>
#include <sys/wait.h>

#include "command.hpp"
#include "console.hpp"
#include "features/faster/public.hpp"
#include "measure/lifecycle_tuning.hpp"
#include "program_flags.hpp"

namespace gpulife {
namespace {

ExitStatus hold_driver(const Arguments& arguments) {
  const auto& command = arguments.operands;
  const auto timeout = arguments.get<double>("timeout");
  if (command.empty())
    return hold_until_signal(timeout, print_message) ? ExitStatus::fine : ExitStatus::not_measured;
  auto run = hold_around(command, timeout, print_message);
  if (run.start_error != 0) {
    print_message(start_failure_text(command[0], run.start_error));
    run.wait_status = W_EXITCODE(run.start_error == ENOENT ? 127 : 126, 0);
  }
  end_like(run.wait_status);
}

}  // namespace

Command hold_command() {
  const Flags own{with_help(
      "timeout", fmt::format("how long to wait for the driver (default: {}; without a command {})",
                             time_word(faster_tuning::seconds_to_await_holder),
                             time_word(usual_timeout_seconds)))};
  return {.name = "hold",
          .operands = "[-- COMMAND ARGS...]",
          .summary = "keep the driver started, like persistence mode but without root",
          .examples = {{{"Keep it started while a job runs", "gpulife hold -- ./job.sh"},
                        {"Keep it started during a test suite", "gpulife hold -- python -m pytest"},
                        {"Wait longer for a driver that starts slowly",
                         "gpulife hold --timeout 60s -- ./job.sh"},
                        {"Keep it started until you press Ctrl-C", "gpulife hold"}}},
          .statuses = {{"0", "the command succeeded, or a signal ended the hold"},
                       {"2", "wrong usage"},
                       {"3", "there is no command, and the driver could not be kept started"},
                       {"other", "the command's own status, which may also be 2 or 3"}},
          .flags = flags_of({{"Flags", "timeout"}}, own),
          .parts = {},
          .run = hold_driver};
}

}  // namespace gpulife
