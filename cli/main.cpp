#include <algorithm>
#include <csignal>
#include <exception>

#include "command.hpp"
#include "console.hpp"
#include "help.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/launcher.hpp"
#include "mistakes.hpp"
#include "output_files.hpp"
#include "output_names.hpp"
#include "redacting.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

Command with_common_flags(Command command) {
  auto& flags = command.flags;
  const auto last_heading = flags.back().heading;
  const auto formats = formats_for(command.parts);
  if (!formats.empty()) {
    flags.push_back({.name = "format",
                     .value_name = "NAME",
                     .help = "one of: " + join(formats, ", "),
                     .type = choice_value(formats),
                     .heading = flags.front().heading});
  }
  flags.push_back(
      {.name = "help", .help = "show this help", .letter = 'h', .heading = last_heading});
  return command;
}

// Flags may stand before the command, so finding it takes the flags of all commands.
Flags all_flags(const Commands& commands) {
  Flags flags{{"version"}};
  for (const auto& command : commands) {
    for (const auto& flag : command.flags) {
      if (std::ranges::count(flags, flag.name, &Flag::name) == 0) flags.push_back(flag);
    }
  }
  return flags;
}

ExitStatus run_command_on(const Command& command, Arguments arguments) {
  auto& operands = arguments.operands;
  if (!operands.empty()) operands.erase(operands.begin());  // That is the command's own name.
  const auto launcher = command.once_per_node ? launcher_in(environment_with({})) : std::nullopt;
  if (launcher && launcher->local_rank > 0) return ExitStatus::fine;
  start_redaction_if_asked(arguments);
  if (!command.checks_values) {
    arguments.require_valid();
    refuse_clashing_outputs(arguments);
    refuse_misnamed_outputs(command, arguments);
  }
  return command.run(arguments);
}

ExitStatus run_command_line(const Strings& words) {
  Commands commands;
  for (const auto describe : all_commands) commands.push_back(with_common_flags(describe()));
  Arguments line(words, all_flags(commands));
  if (line.operands == Strings{"version"}) line = Arguments({"--version"}, all_flags(commands));
  const bool help_first = !line.operands.empty() && line.operands[0] == "help";
  if (help_first) line.operands.erase(line.operands.begin());
  const auto name = line.operands.empty() ? commands[0].name : line.operands[0];
  const auto found = std::ranges::find(commands, name, &Command::name);
  // An unknown flag's value looks like a command, and then the flag is the mistake.
  if (found == commands.end() && (line.unknown_flags.empty() || words[0] == name))
    reject_command(commands, line);
  const auto& command = found == commands.end() ? commands[0] : *found;
  if (line.has("version")) {
    print_text("gpulife " GPULIFE_VERSION "\n");
  } else if (help_first || line.has("help")) {
    print_text(line.operands.empty() ? general_help(commands) : command_help(command));
  } else {
    const Arguments arguments(words, command.flags);
    try {
      refuse_stray_words(commands, command, arguments, line);
      return run_command_on(command, arguments);
    } catch (const InputError& error) {
      if (command.usage_status == nullptr) throw;
      print_error(error);
      return command.usage_status(arguments);
    }
  }
  return ExitStatus::fine;
}

}  // namespace
}  // namespace gpulife

int main(int argc, char** argv) {
  using gpulife::ExitStatus;
  // A file size limit is then an error like a full disk. Unlike SIG_IGN, no child inherits this.
  std::signal(SIGXFSZ, [](int) {});
  try {
    return static_cast<int>(gpulife::run_command_line({argv + 1, argv + argc}));
  } catch (const gpulife::InputError& error) {
    gpulife::print_error(error);
    return static_cast<int>(ExitStatus::wrong_usage);
  } catch (const std::exception& error) {
    gpulife::print_error(error);
    return static_cast<int>(ExitStatus::not_measured);
  }
}
