#include <fmt/core.h>
#include <sys/wait.h>

#include "command.hpp"
#include "console.hpp"
#include "features/faster/public.hpp"

namespace gpulife {
namespace {

ExitStatus hold_driver(const Arguments& arguments) {
  const auto& command = arguments.operands;
  const auto timeout = arguments.get<double>("timeout");
  if (command.empty())
    return hold_until_signal(timeout, print_message) ? ExitStatus::fine : ExitStatus::not_measured;
  auto run = hold_around(command, timeout, print_message);
  if (run.start_error != 0) {
    print_message(fmt::format("cannot run {}: {}.", command[0], errno_text(run.start_error)));
    run.wait_status = W_EXITCODE(run.start_error == ENOENT ? 127 : 126, 0);
  }
  end_like(run.wait_status);
}

}  // namespace

Command hold_command() {
  return {.name = "hold",
          .operands = "[-- COMMAND ARGS...]",
          .summary = "keep the driver started, for a command's life or until a signal",
          .flags = {{"timeout", "TIME",
                     "how long to wait for the driver (default: 10s; without a command 60s)",
                     time_value()}},
          .parts = {},
          .run = hold_driver};
}

}  // namespace gpulife
