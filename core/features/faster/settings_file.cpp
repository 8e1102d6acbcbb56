#include "features/faster/settings_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/faster/remedies_text.hpp"
#include "features/faster/remedy_script.hpp"
#include "support/error.hpp"
#include "support/unicode.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

constexpr std::string_view first_line = "# gpulife settings, format 1";
constexpr std::string_view introduction =
    "# Read this file into your shell or job script with the command '.'\n"
    "# 'gpulife doctor --save-env' adds to it, and keeps any part that you have edited.\n";
constexpr const char* functions_key = "functions";

// A part of the file stands between these two lines. The second has a fingerprint of its text.
std::string begin_line(const std::string& key) { return fmt::format("\n# >>> {}\n", key); }
std::string end_line(std::string_view text) { return fmt::format("# <<< {}\n", fingerprint(text)); }

std::string part_of_file(const std::string& key, const Strings& lines) {
  const auto text = join(lines, "\n") + "\n";
  return begin_line(key) + text + end_line(text);
}

// False if the part is there but the user has edited it, so that it stays.
bool remove_part(std::string& file, const std::string& key) {
  const auto begin = file.find(begin_line(key));
  if (begin == std::string::npos) return true;
  const auto text_begin = begin + begin_line(key).size();
  const auto text_end = file.find("# <<< ", text_begin);
  if (text_end == std::string::npos) return false;
  const auto end = end_line(std::string_view(file).substr(text_begin, text_end - text_begin));
  if (file.compare(text_end, end.size(), end) != 0) return false;
  file.erase(begin, text_end + end.size() - begin);
  return true;
}

// A line break in a name must not end its comment.
std::string shell_comment(const std::string& text) { return "# " + printable(text); }

// A file saved by 0.1.0 has the remedy under its title.
bool remove_remedy(std::string& file, const RemedyTrial& trial) {
  return remove_part(file, printable(trial.key)) && remove_part(file, printable(trial.title));
}

Strings remedy_part(const RemedyTrial& trial, bool follows_others) {
  Strings lines{shell_comment(capitalised(trial.title) + "."),
                shell_comment(capitalised(gain_of_remedy(trial)) + "."),
                shell_comment("Cost: " + cost_of_remedy(trial))};
  if (follows_others) lines.insert(lines.begin() + 2, "# That is what it adds to those above it.");
  const bool is_off = !trial.only_if.empty();
  if (is_off) lines.push_back(shell_comment("Off. Turn it on only if " + trial.only_if + "."));
  if (!trial.wrapper.empty()) {
    lines.push_back(shell_comment(fmt::format(
        "This file cannot do that. Start the job with: {} ./your-job.sh", trial.wrapper)));
  }
  for (const auto& line : trial.script) lines.push_back(is_off ? "#" + line : line);
  return lines;
}

// What the file holds now. Throws InputError if that is not gpulife's to change.
std::string earlier_settings(const Path& path) {
  std::error_code ignored;
  if (is_stream(path) || !std::filesystem::exists(path, ignored)) return {};
  auto text = read_input(std::filesystem::absolute(path));
  if (is_settings_file(text)) return text;
  throw InputError(fmt::format(
      "'{}' is not a file of settings from this version of gpulife, so it is not replaced. Remove "
      "it, or give --save-env another name.",
      path.string()));
}

}  // namespace

bool is_settings_file(std::string_view text) {
  return text.empty() || text.starts_with(first_line) ||
         contains(text, fmt::format("\n{}\n", first_line));
}

std::string settings_file_text(const Record& record, const std::string& earlier) {
  const RemedyTrials trials(record);
  auto file = earlier.empty() ? fmt::format("{}\n{}", first_line, introduction) : earlier;
  if (!file.ends_with('\n')) file += '\n';
  for (const auto& trial : trials.others) {
    if (trials.failure == nullptr && did_harm(trial.result)) remove_remedy(file, trial);
  }
  for (const auto* helpful : {&trials.winners, &trials.conditional}) {
    for (const auto& trial : *helpful) {
      if (!remove_remedy(file, trial)) continue;
      const auto functions = script_preamble(trial.script);
      if (!functions.empty() && !contains(file, begin_line(functions_key)))
        file += part_of_file(functions_key, functions);
      const bool follows_others = !trials.winners.empty() && &trial != trials.winners.data();
      file += part_of_file(printable(trial.key), remedy_part(trial, follows_others));
    }
  }
  return file;
}

void require_settings_file(const Path& path) {
  try {
    if (path.empty() || std::filesystem::is_directory(path))
      throw std::system_error(path.empty() ? ENOENT : EISDIR, std::generic_category());
    require_writable(path);
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot save to '{}': {}. Give --save-env a writable file.",
                                 path.string(), error.code().message()));
  }
  earlier_settings(path);
}

// The file is read again, since the user or another doctor may have changed it meanwhile.
bool add_to_settings_file(const Path& path, const Record& record) {
  try {
    const auto earlier = earlier_settings(path);
    const auto text = settings_file_text(record, earlier);
    if (text == earlier || RemedyTrials(record).failure != nullptr) return false;
    write_atomically(path, text);
    return true;
  } catch (const std::system_error& error) {
    throw InputError(fmt::format("cannot save {}. The report has its lines.", error.what()));
  }
}

}  // namespace gpulife
