#include "help.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/formats/fitting.hpp"

namespace gpulife {
namespace {

constexpr std::size_t help_width = 80;
// Where the explanation of a command or status begins, and that of a flag.
constexpr std::size_t short_term_width = 10;
constexpr std::size_t flag_width = 25;

std::string help_entry(const std::string& term, const std::string& meaning, std::size_t column) {
  return fmt::format(
      "  {:<{}}  {}\n", term, column - 4,
      join(wrap_text(meaning, help_width - column), "\n" + std::string(column, ' ')));
}

std::string examples_section(const std::array<Example, 4>& examples) {
  std::string text = "\nExamples:\n";
  for (const auto& [purpose, line] : examples) text += fmt::format("  # {}\n  {}\n", purpose, line);
  return text;
}

std::string flag_entry(const Flag& flag) {
  const auto letter = flag.letter == '\0' ? "" : fmt::format("-{}, ", flag.letter);
  const auto usual = flag.default_value.empty() ? "" : " (default: " + flag.default_value + ")";
  return help_entry(fmt::format("{}--{} {}", letter, flag.name, flag.value_name), flag.help + usual,
                    flag_width);
}

std::string flag_sections(const Flags& flags) {
  Strings headings;
  for (const auto& flag : flags) add_once(headings, flag.heading);
  std::string text;
  for (const auto& heading : headings) {
    text += "\n" + heading + ":\n";
    for (const auto& flag : flags) {
      if (flag.heading == heading) text += flag_entry(flag);
    }
  }
  if (std::ranges::count(flags, "TIME", &Flag::value_name) > 0)
    text += "\nWrite a TIME as 500ms, 90s or 5m. A bare number means seconds.\n";
  return text;
}

std::string statuses_section(const std::vector<StatusMeaning>& statuses) {
  std::string text = "\nExit status:\n";
  for (const auto& [status, meaning] : statuses)
    text += help_entry(status, meaning, short_term_width);
  return text;
}

}  // namespace

std::string general_help(const Commands& commands) {
  std::string text = "gpulife times how this machine brings a GPU up and down, step by step.\n";
  text += examples_section(
      {{{"Time each step on this machine", "gpulife"},
        {"Find out why this machine is slow, and what to do", "gpulife doctor"},
        {"See where your own program's start goes", "gpulife trace -- python train.py"},
        {"Compare two results that were saved with -o", "gpulife diff before.json after.json"}}});
  text += "\nCommands:\n";
  for (const auto& command : commands)
    text += help_entry(command.name, command.summary, short_term_width);
  text +=
      "\nFor a command's own examples and flags, type 'gpulife COMMAND --help'.\n"
      "Without a command, gpulife does 'run', which takes the flags below.\n";
  auto flags = commands.front().flags;
  flags.push_back({.name = "version", .help = "show the version", .heading = flags.back().heading});
  return text + flag_sections(flags) +
         statuses_section({{"0", "fine"},
                           {"1", "bad news, such as a regression or a failed check"},
                           {"2", "wrong usage, or a file could not be read or saved"},
                           {"3", "something could not be measured"}});
}

std::string command_help(const Command& command) {
  return fmt::format("{}\n{}.\n",
                     trim(fmt::format("gpulife {} [FLAGS] {}", command.name, command.operands)),
                     capitalised(command.summary)) +
         examples_section(command.examples) + flag_sections(command.flags) +
         statuses_section(command.statuses);
}

}  // namespace gpulife
