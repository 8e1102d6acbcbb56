#include <fmt/core.h>

#include "findings/clean_start/verdict.hpp"
#include "findings/vendor.hpp"
#include "support/shell.hpp"
#include "support/sorting.hpp"

// The lines for `sh` that carry out a cure.
namespace gpulife {
namespace {

std::string entry_command(const CallerSetting& entry, const Cure& cure) {
  const auto& name = entry.variable;
  if (entry.empties_list) return unset_command(name);
  if (!entry.rest.empty()) return export_command(name, join(entry.rest, ":"));
  std::string patterns;
  for (const auto& other : cure.settings) {
    if (other.kind == entry.kind && other.variable == name)
      patterns += " -e " + shell_word(other.path);
  }
  return fmt::format(
      R"sh(export {0}="$(printf '%s\n' "${0}" | tr {1} | grep -avxF{2} | paste -sd : -)")sh", name,
      name == "LD_PRELOAD" ? R"(': ' '\n\n')" : R"(: '\n')", patterns);
}

// Bash calls the limit on processes -u, and dash calls it -p.
std::string limit_command(const std::string& flag) {
  const auto raise = [](const std::string& letter) {
    return fmt::format(R"sh(ulimit -S -{0} "$(ulimit -H -{0})")sh", shell_word(letter));
  };
  if (flag == "s") return "ulimit -S -s 8192";
  return flag == "u" ? fmt::format("{{ {}; }} 2>/dev/null || {}", raise("u"), raise("p"))
                     : raise(flag);
}

// A directory that is new each time cannot hold the old fault.
std::string new_directory_command(const std::string& variable) {
  return fmt::format(R"sh(d="$(mktemp -d)" && export {}="$d")sh", shell_word(variable));
}

Strings driver_commands(const CallerSetting& driver, const CleanStart& search) {
  const auto& ending = api_of(search.backend).driver_layout.registration_ending;
  Strings lines{
      fmt::format(R"sh(d="$(mktemp -d)" && export {}="$d/")sh", shell_word(driver.variable))};
  for (const auto& library : driver.rest) {
    lines.push_back(
        fmt::format(R"(printf '%s\n' {} > "$d/{}{}")", shell_word(library), lines.size(), ending));
  }
  return lines;
}

Fix fix_for(const CallerSetting& setting, const Cure& cure, const CleanStart& search) {
  const auto& kind = setting.kind;
  constexpr const char* purpose = "You lose what it was set for. If your site set it, ask first.";
  if (kind == setting_kind::entry) {
    return {fmt::format("Take it out of {}, in this shell and in the file or module that sets it.",
                        setting.variable),
            {entry_command(setting, cure)},
            false,
            purpose};
  }
  if (kind == setting_kind::short_path)
    return {"Add the system's programs to PATH.", {R"(export PATH="$PATH:/usr/bin:/bin")"}};
  if (kind == setting_kind::cache) {
    return {
        "Use a new, empty cache. To fix it for good, move the old directory aside while no program "
        "uses it.",
        {new_directory_command(setting.variable)},
        false,
        "Each kernel is compiled once more."};
  }
  if (kind == setting_kind::home) {
    return {
        "Give the job an empty HOME. Then look at the permissions and the hidden files of the "
        "usual one.",
        {new_directory_command("HOME")},
        false,
        "Programs in this shell no longer find your own configuration."};
  }
  if (kind == setting_kind::limit)
    return {"Set that limit back, in this shell and in the file that sets it.",
            {limit_command(setting.limit)}};
  if (kind == setting_kind::driver) {
    return {"Give the loader a directory with only the other drivers.",
            driver_commands(setting, search), false,
            "Programs no longer see that driver's devices."};
  }
  return {"Run without it, and remove it where it is set.",
          {unset_command(setting.variable)},
          false,
          purpose};
}

}  // namespace

Fix fix_of(const CleanStart& search) {
  if (search.cures.empty()) return {};
  const auto& cure = search.cures[0];
  Strings sentences;
  Strings costs;
  Fix fix;
  for (const auto& setting : cure.settings) {
    const auto own = fix_for(setting, cure, search);
    add_once(sentences, own.sentence);
    if (!own.cost.empty()) add_once(costs, own.cost);
    for (const auto& command : own.commands) add_once(fix.commands, command);
  }
  // A line that starts a new shell must be the last.
  sort_by(fix.commands, [](const std::string& line) { return line.starts_with("env "); });
  fix.sentence = cure.settings.size() > 1
                     ? "Each of them alone causes the problem, so remove them all."
                     : join(sentences, " ");
  if (search.cures.size() > 1) fix.sentence = "Removing either is enough. This removes the first.";
  fix.cost = join(costs, " ");
  return fix;
}

}  // namespace gpulife
