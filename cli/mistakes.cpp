#include "mistakes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "output_names.hpp"
#include "report/formats/formats.hpp"
#include "usage_error.hpp"

namespace gpulife {
namespace {

// "Did you mean ...?", or the commands that have such a flag, or nothing.
std::string hint_for_flag(const Commands& commands, const Command& command,
                          const std::string& typed) {
  const auto name = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  if (contains(formats_for(command.parts), name)) return " Did you mean '--format " + name + "'?";
  if (lower(name) == "v" || name == "version") return " Did you mean --version?";
  Strings owners;
  for (const auto& other : commands) {
    if (takes_flag(other, name)) owners.push_back("'" + other.name + "'");
  }
  if (!owners.empty() && !takes_flag(command, name))
    return " It is a flag of " + spoken_list(owners) + ".";
  Strings names;
  for (const auto& flag : command.flags) names.push_back(flag.name);
  const auto meant = closest_match(name, names);
  return meant && name.size() > 1 ? " Did you mean --" + *meant + "?" : "";
}

[[noreturn]] void reject_flag(const Commands& commands, const Command& command,
                              const Arguments& arguments, const Arguments& line) {
  // cxxopts reads -gpus as -g -p -u -s, so the word is looked up as it was typed.
  const auto words = arguments.words_without({});
  const auto found = std::ranges::find_if(
      words, [&](const auto& word) { return word.starts_with(arguments.unknown_flags[0]); });
  const auto typed = split(found == words.end() ? arguments.unknown_flags[0] : *found, '=')[0];
  const auto* format = format_for_name(line.text("output"));
  // The shell would empty that file first, and an existing one may be an input. So may a new record
  // in a directory that is read.
  std::error_code ignored;
  if (!takes_flag(command, "output") && format != nullptr && format->part != Part::json &&
      command.parts.contains(format->part) &&
      !std::filesystem::exists(line.text("output"), ignored)) {
    throw UsageError(
        fmt::format("'{}' has no flag -o. It prints to standard output, so type:", command.name),
        {redirected_command(line, *format)});
  }
  throw InputError(fmt::format("'{0}' has no flag {1}.{2} See 'gpulife {0} --help'.", command.name,
                               typed, hint_for_flag(commands, command, typed)));
}

// Without "--", a program's own --output or --name would be taken for gpulife's. A stray word after
// a command that needs no program must not be run as one, either.
void require_dashes_before_program(const Command& command, const Arguments& arguments) {
  auto program = arguments.words_from_operand(1);
  const bool is_optional = command.operands.starts_with('[');
  const bool has_flags =
      std::ranges::any_of(program, [](const auto& word) { return word.starts_with('-'); });
  if (program.empty() || (!is_optional && !has_flags)) return;
  auto words = arguments.words_without({});
  const auto start = words.end() - std::ssize(program);
  if (std::ranges::find_first_of(words.begin(), start, arguments.unknown_flags.begin(),
                                 arguments.unknown_flags.end()) != start)
    return;  // The word may be that flag's value, and then the flag is the mistake.
  words.insert(start, "--");
  throw UsageError(fmt::format("if '{}' is a program to run, put -- before it. gpulife's own flags "
                               "go before the --, and the program's after it:",
                               program[0]),
                   {command_line(words)});
}

}  // namespace

void reject_command(const Commands& commands, const Arguments& line) {
  const auto& word = line.operands[0];
  auto words = line.words_without({});
  if (line.words_from_operand(0).empty()) {
    words.insert(words.begin(), "trace");
    throw UsageError("a program needs a command before it. To time its start, type:",
                     {command_line(words)});
  }
  Strings names;
  for (const auto& command : commands) names.push_back(command.name);
  std::string hint = "To time your own program, use 'gpulife trace -- PROGRAM'.";
  if (contains(word, ".") || contains(word, "/"))
    hint = "To read a saved record, use 'gpulife show FILE'. " + hint;
  if (const auto meant = closest_match(word, names)) hint = "Did you mean '" + *meant + "'?";
  throw InputError(fmt::format("there is no command '{}'. {} The commands are {}.", word, hint,
                               spoken_list(names)));
}

void refuse_stray_words(const Commands& commands, const Command& command,
                        const Arguments& arguments, const Arguments& line) {
  if (contains(command.operands, "-- ")) require_dashes_before_program(command, arguments);
  if (!arguments.unknown_flags.empty()) reject_flag(commands, command, arguments, line);
  if (command.operands.empty() && arguments.operands.size() > 1) {
    throw InputError(
        fmt::format("'{0}' takes only flags, so '{1}' is left over. See 'gpulife {0} --help'.",
                    command.name, arguments.operands[1]));
  }
}

}  // namespace gpulife
