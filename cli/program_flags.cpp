#include "program_flags.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "program/ready_condition.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"

namespace gpulife {

RunOptions run_options_from(const Arguments& arguments) {
  for (const auto& flag : arguments.given) {
    if (flag.applies_to == AppliesTo::workload)
      throw InputError(
          fmt::format("--{} does not apply to your own program. Leave it out.", flag.name));
  }
  RunOptions options{.prepare = arguments.text("prepare")};
  if (arguments.has("timeout")) options.timeout = *arguments.get<double>("timeout");
  if (arguments.has("until") && arguments.text("until") != ready_event::exit)
    options.until = parse_ready_condition(arguments.text("until"));
  return options;
}

void refuse_program_flags(const Arguments& arguments) {
  for (const auto& flag : arguments.given) {
    if (flag.applies_to == AppliesTo::program)
      throw InputError(fmt::format(
          "--{} needs a program. End the command with '-- PROGRAM ARGS...'.", flag.name));
  }
}

std::string start_failure_text(const std::string& program, int error) {
  const auto* advice = error == ENOENT ? "Check its name, or give its path, as in ./app."
                                       : "If it is a script, name its interpreter first.";
  return fmt::format("cannot run {}: {}. {}", program, errno_text(error), advice);
}

}  // namespace gpulife
