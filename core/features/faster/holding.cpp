#include "features/faster/holding.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "features/faster/faster_tuning.hpp"
#include "linux/signals.hpp"
#include "measure/engine.hpp"
#include "measure/lifecycle_tuning.hpp"
#include "measure/supervisor/driver_holder.hpp"
#include "record/text/failure_text.hpp"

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
      throw std::runtime_error("this build of gpulife has no backend that supports it");
    return holder.emplace(installation, backend->second).await_start(timeout);
  } catch (const std::exception& error) {
    return {.status = status::error, .failure = Failure{.described = error.what()}};
  }
}

// Standard error may be a pipe that nobody reads, and the command must run even then.
void say_not_held(const std::string& cause, const std::string& program, const MessageSink& say) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  try {
    say(fmt::format("cannot keep the driver started: {}. {} runs without that.", cause, program));
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
  }
  std::signal(SIGPIPE, before);
}

// If gpulife lacks the means to stay beside the command, such as one more process, it becomes it.
ProgramExecution run_beside(std::optional<DriverHolder>& holder, const Strings& command,
                            const MessageSink& say) {
  std::optional<ProcessKeeper> keeper;
  try {
    return run_program({.program = {.command = command}, .timeout = unlimited},
                       {.keeper = keeper.emplace(true),
                        .worker = find_installation().worker(),
                        .on_start = [](const ProgramExecution&) { let_go_of_inherited_files(); }});
  } catch (const std::exception& error) {
    if (keeper && keeper->program().pid != 0) throw;
    say_not_held(error.what(), command[0], say);
  }
  keeper.reset();
  holder.reset();
  return {.start_error = become_command(command)};
}

}  // namespace

bool hold_until_signal(std::optional<double> timeout, const MessageSink& say) {
  const double most_seconds = timeout.value_or(usual_timeout_seconds);
  SignalWatch signals;
  std::optional<DriverHolder> holder;
  auto started = start_holder(holder, 0);
  for (double waited = 0; started.status == status::timeout && waited < most_seconds;
       waited += faster_tuning::seconds_between_signal_checks) {
    if (signals.stop_requested()) return true;
    started = holder->await_start(faster_tuning::seconds_between_signal_checks);
  }
  if (!started.ok()) {
    say(fmt::format("cannot keep the driver started: {}. See 'gpulife doctor'.",
                    started.status == status::timeout ? "the driver did not answer within --timeout"
                                                      : failure_text(started)));
    return false;
  }
  say(fmt::format(
      "holding the driver on {}. Stop with Ctrl-C or SIGTERM.",
      counted(static_cast<std::size_t>(std::max(0, started.worker.visible_devices.value_or(0))),
              "GPU")));
  while (!signals.stop_requested() && !holder->has_ended()) signals.wait(3600);
  // A scheduler may reach the worker a moment before it reaches gpulife.
  if (!signals.stop_requested()) signals.wait(seconds_for_own_signal);
  if (signals.stop_requested()) return true;
  say("the process that held the driver has ended. Start 'gpulife hold' again.");
  return false;
}

ProgramExecution hold_around(const Strings& command, std::optional<double> timeout,
                             const MessageSink& say) {
  std::optional<DriverHolder> holder;
  const auto started =
      start_holder(holder, timeout.value_or(faster_tuning::seconds_to_await_holder));
  if (!started.ok()) say_not_held(failure_text(started), command[0], say);
  return run_beside(holder, command, say);
}

}  // namespace gpulife
