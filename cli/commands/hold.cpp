#include <fmt/core.h>

#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "measure/engine.hpp"
#include "measure/program/program_executor.hpp"
#include "measure/supervisor/driver_holder.hpp"
#include "measure/supervisor/signal_watch.hpp"
#include "model/text/failure_text.hpp"

namespace gpulife {
namespace {

// An API with a single platform is one driver, which also serves its maker's other APIs.
Sample start_holder(std::optional<DriverHolder>& holder, double timeout) {
  try {
    const auto installation = find_installation();
    const auto backend = std::ranges::find_if(installation.backends, [](const auto& entry) {
      return api_named(entry.first).single_platform;
    });
    if (backend == installation.backends.end())
      throw std::runtime_error("this build has no backend whose driver can be held");
    return holder.emplace(installation, backend->second).await_start(timeout);
  } catch (const std::runtime_error& error) {
    return {.status = status::error, .failure = Failure{.described = error.what()}};
  }
}

ExitStatus hold_until_signal(double timeout) {
  SignalWatch signals;
  std::optional<DriverHolder> holder;
  auto started = start_holder(holder, 0);
  for (double waited = 0; started.status == status::timeout && waited < timeout; waited += 0.1) {
    if (signals.stop_requested()) return ExitStatus::fine;
    started = holder->await_start(0.1);
  }
  if (!started.ok()) {
    print_message(fmt::format("cannot hold the driver: {}. See 'gpulife doctor'.",
                              started.status == status::timeout
                                  ? "it gave no answer within --timeout"
                                  : failure_text(started)));
    return ExitStatus::not_measured;
  }
  print_message(fmt::format(
      "holding the driver on {}, until Ctrl-C or SIGTERM.",
      counted(static_cast<std::size_t>(std::max(0, started.visible_devices.value_or(0))), "GPU")));
  while (!signals.stop_requested() && !holder->has_ended()) signals.wait(3600);
  // A scheduler may reach the worker a moment before it reaches gpulife.
  if (!signals.stop_requested()) signals.wait(0.2);
  if (signals.stop_requested()) return ExitStatus::fine;
  print_message("the process that held the driver has ended. Start 'gpulife hold' again.");
  return ExitStatus::not_measured;
}

ExitStatus hold_driver(const Arguments& arguments) {
  const auto& command = arguments.operands;
  const auto timeout = arguments.get<double>("timeout");
  if (command.empty()) return hold_until_signal(timeout.value_or(60));
  std::optional<DriverHolder> holder;
  if (const auto started = start_holder(holder, timeout.value_or(10)); !started.ok()) {
    print_message(fmt::format("the driver is not held: {}. Running {} all the same.",
                              failure_text(started), command[0]));
  }
  ProgramExecutor executor({}, nullptr);
  executor.hand_over_streams_to_run(1);
  executor.run({.command = command, .timeout = unlimited});
  const auto& run = executor.last_run();
  holder.reset();
  if (run.start_error != 0)
    print_message(fmt::format("cannot run {}: {}.", command[0], errno_text(run.start_error)));
  end_like(run);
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
