#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <exception>

#include "command.hpp"
#include "console.hpp"
#include "measure/node/environment.hpp"
#include "measure/node/launcher.hpp"
#include "output_files.hpp"
#include "redacting.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

using Commands = std::vector<Command>;

Command with_common_flags(Command command) {
  const auto formats = formats_for(command.parts);
  if (!formats.empty()) {
    if (std::ranges::count(command.flags, "redact", &Flag::name) == 0)
      command.flags = flags_of(command.flags, "redact");
    command.flags.push_back(
        {"format", "NAME", "one of: " + join(formats, ", "), choice_value(formats)});
  }
  command.flags.push_back({.name = "help", .help = "show this help", .letter = 'h'});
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

std::string general_help(const Commands& commands) {
  std::string text = "gpulife times how this machine brings a GPU up and down, step by step.\n\n";
  for (const auto& command : commands) {
    constexpr std::size_t width = 34;
    auto usage = fmt::format("gpulife {} {}", command.name, command.operands);
    if (usage.size() >= width) usage += "\n" + std::string(2 + width, ' ');
    text += fmt::format("  {:<{}}{}\n", usage, width, command.summary);
  }
  text +=
      "\nWithout a command, gpulife does 'run', with these flags. For others: gpulife COMMAND "
      "--help";
  return help_text(text, commands.front().flags) +
         "\nExit status: 0 fine, 1 bad news, 2 wrong usage or unreadable input, 3 not all was "
         "measured.\n";
}

[[noreturn]] void reject_command(const Commands& commands, const std::string& word) {
  Strings names;
  for (const auto& command : commands) names.push_back(command.name);
  std::string hint;
  if (contains(word, ".") || contains(word, "/"))
    hint = " To read a saved record, use 'gpulife show FILE'.";
  if (const auto meant = closest_match(word, names)) hint = " Did you mean '" + *meant + "'?";
  throw InputError(fmt::format("there is no command '{}'.{} The commands are {}.", word, hint,
                               spoken_list(names)));
}

[[noreturn]] void reject_flag(const Command& command, const std::string& flag) {
  Strings names;
  for (const auto& taken : command.flags) names.push_back(taken.name);
  std::erase(names, "help");
  const auto meant = flag.starts_with("--") ? closest_match(flag.substr(2), names) : std::nullopt;
  for (auto& name : names) name.insert(0, "--");
  throw InputError(fmt::format("'{}' has no flag {}.{} It takes {}.", command.name, flag,
                               meant ? " Did you mean --" + *meant + "?" : "", spoken_list(names)));
}

ExitStatus run_command_on(const Command& command, Arguments arguments, const Strings& words) {
  auto& operands = arguments.operands;
  if (!arguments.unknown_flags.empty())
    reject_flag(command, split(arguments.unknown_flags[0], '=')[0]);
  if (!operands.empty()) operands.erase(operands.begin());  // That is the command's own name.
  if (command.operands.empty() && !operands.empty()) {
    throw InputError(
        fmt::format("'{0}' takes only flags, so '{1}' is left over. See 'gpulife {0} --help'.",
                    command.name, operands[0]));
  }
  // A stray word must not be run as a program.
  if (command.operands.starts_with("[--") && !operands.empty() &&
      std::ssize(operands) >= words.end() - std::ranges::find(words, "--")) {
    throw InputError(
        fmt::format("'{1}' is left over. To run it as a program, write 'gpulife {0} -- {1}'.",
                    command.name, operands[0]));
  }
  const auto launcher = command.once_per_node ? launcher_in(environment_with({})) : std::nullopt;
  if (launcher && launcher->local_rank > 0) return ExitStatus::fine;
  start_redaction_if_asked(arguments);
  if (!command.checks_values) {
    arguments.require_valid();
    refuse_clashing_outputs(arguments);
  }
  return command.run(arguments);
}

ExitStatus run_command_line(const Strings& words) {
  Commands commands;
  for (const auto describe : all_commands) commands.push_back(with_common_flags(describe()));
  Arguments line(words, all_flags(commands));
  const bool help_first = !line.operands.empty() && line.operands[0] == "help";
  if (help_first) line.operands.erase(line.operands.begin());
  const auto name = line.operands.empty() ? commands[0].name : line.operands[0];
  const auto found = std::ranges::find(commands, name, &Command::name);
  // An unknown flag's value looks like a command, and then the flag is the mistake.
  if (found == commands.end() && line.unknown_flags.empty()) reject_command(commands, name);
  const auto& command = found == commands.end() ? commands[0] : *found;
  if (line.has("version")) {
    print_text("gpulife " GPULIFE_VERSION "\n");
  } else if (help_first || line.has("help")) {
    const auto heading = fmt::format("gpulife {} [FLAGS] {}\n{}.", command.name, command.operands,
                                     capitalised(command.summary));
    print_text(line.operands.empty() ? general_help(commands) : help_text(heading, command.flags));
  } else {
    const Arguments arguments(words, command.flags);
    try {
      return run_command_on(command, arguments, words);
    } catch (const InputError& error) {
      if (command.usage_status == nullptr) throw;
      print_message(error.what());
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
    gpulife::print_message(error.what());
    return static_cast<int>(ExitStatus::wrong_usage);
  } catch (const std::exception& error) {
    gpulife::print_message(error.what());
    return static_cast<int>(ExitStatus::not_measured);
  }
}
