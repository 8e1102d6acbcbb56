#include "program_flags.hpp"

#include <fmt/core.h>

#include "program/ready_condition.hpp"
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
      throw InputError(fmt::format("--{} needs a program. Add '-- PROGRAM ARGS...'.", flag.name));
  }
}

}  // namespace gpulife
