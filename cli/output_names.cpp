#include "output_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/files.hpp"
#include "usage_error.hpp"

namespace gpulife {
namespace {

// The endings of files that no format prints. A script is written only by --save-env.
constexpr std::string_view other_endings = ".sh .pdf .png .svg .xls .xlsx .xml .yaml .yml";

bool has_ending(const std::string& name, std::string_view endings) {
  return std::ranges::any_of(split_list(endings, ' '),
                             [&](const auto& ending) { return lower(name).ends_with(ending); });
}

bool promises_other_content(const std::string& name, const std::string& own_ending) {
  if (has_ending(name, own_ending)) return false;
  const auto* format = format_for_name(name);
  return format == nullptr ? has_ending(name, other_endings)
                           : format != format_for_name(own_ending);
}

// The user's command, with other flags in place of some.
std::string changed_command(const Arguments& arguments, const Strings& dropped,
                            const Strings& added) {
  auto words = arguments.words_without(dropped);
  words.insert(std::ranges::find(words, "--"), added.begin(), added.end());
  return command_line(words);
}

// The commands that make the file which -o was given; none if gpulife cannot make it.
Strings commands_to_make(const Command& command, const Arguments& arguments,
                         const std::string& record) {
  const auto name = arguments.text("output");
  for (const auto& flag : command.flags) {
    if (!flag.type.ending.empty() && has_ending(name, flag.type.ending) &&
        !arguments.has(flag.name))
      return {changed_command(arguments, {"output"}, {"--" + flag.name, name})};
  }
  const auto* format = format_for_name(name);
  if (format == nullptr) return {};
  const bool is_offered = command.parts.contains(format->part);
  if (is_offered && !command.is_saved_to_show) return {redirected_command(arguments, *format)};
  // A policy is drafted from the records of the lifecycle table.
  const bool gives_policy =
      format->part == Part::toml && command.parts.contains(Part::published_rows);
  if (!is_offered && !gives_policy && format->part != Part::rows) return {};
  return {changed_command(arguments, {"output"}, {"-o", record}),
          command_line({"show", record, "--format", std::string(format->name)}) + " > " +
              shell_word(name)};
}

}  // namespace

const Format* format_for_name(const std::string& name) {
  const auto* found = std::ranges::find_if(
      all_formats, [&](const Format& format) { return has_ending(name, format.endings); });
  return found == all_formats.end() ? nullptr : found;
}

bool is_misnamed(const Arguments& arguments, const std::string& flag) {
  const auto found = std::ranges::find(arguments.given, flag, &Flag::name);
  if (found == arguments.given.end() || found->type.ending.empty()) return false;
  const auto name = arguments.text(flag);
  // Only after -o does a name for plain text suggest the report.
  if (flag != "output" && format_for_name(name) == all_formats.data()) return false;
  std::error_code ignored;
  return promises_other_content(name, found->type.ending) && !is_stream(name) &&
         !std::filesystem::is_directory(name, ignored);
}

void refuse_misnamed_outputs(const Command& command, const Arguments& arguments) {
  for (const auto& flag : arguments.given) {
    if (!is_misnamed(arguments, flag.name)) continue;
    const auto name = arguments.text(flag.name);
    const auto fitting = name.substr(0, name.rfind('.')) + flag.type.ending;
    const auto spelled = flag.letter == '\0' ? "--" + flag.name : std::string{'-', flag.letter};
    const auto cause = fmt::format("{} writes only {} files, so it cannot make {}.", spelled,
                                   flag.type.ending, name);
    const auto commands =
        flag.name == "output" ? commands_to_make(command, arguments, fitting) : Strings();
    if (!commands.empty()) throw UsageError(cause + " To get that file, type:", commands);
    throw UsageError(cause + " Change the name:",
                     {changed_command(arguments, {flag.name}, {spelled, fitting})});
  }
}

std::string redirected_command(const Arguments& arguments, const Format& format) {
  return changed_command(arguments, {"output", "format"}, {"--format", std::string(format.name)}) +
         " > " + shell_word(arguments.text("output"));
}

}  // namespace gpulife
