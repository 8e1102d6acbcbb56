#include "features/faster/remedy_script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/shell.hpp"

namespace gpulife {
namespace {

// A cache holds code that gets run, so its directory must allow that, and must not be one that
// another user made first. srun passes variables on to nodes where nobody has checked either, so a
// node's own disk is used only by a shell whose commands stay on that node. Slurm's plug-ins for a
// private /var/tmp mount a directory that has the job's number in its name.
constexpr std::string_view directory_function = R"sh(gpulife_directory() {
  gpulife_home="${HOME-}/.cache"
  case ${2-} in
    shared) gpulife_parent=$gpulife_home ;;
    home) gpulife_parent=${GPULIFE_CACHE_PARENT:-$gpulife_home} ;;
    *) gpulife_parent=${GPULIFE_CACHE_PARENT:-/var/tmp} ;;
  esac
  gpulife_path="$gpulife_parent/gpulife-$1-$(id -u)"
  if [ "$gpulife_parent" != "$gpulife_home" ] && gpulife_may_start_other_nodes; then
    gpulife_problem="is on this node only.
  Read this file in each task: srun sh -c '. FILE; exec PROGRAM'"
  elif [ -n "${SLURM_JOB_ID-}" ] &&
    grep -qs "[/.]${SLURM_JOB_ID}[/.][^ ]* $gpulife_parent " /proc/self/mountinfo; then
    gpulife_problem="ends with this job. Set GPULIFE_CACHE_PARENT to a lasting disk"
  elif ! (umask 077 && mkdir -p "$gpulife_path") 2>/dev/null || [ -L "$gpulife_path" ] ||
    [ ! -O "$gpulife_path" ] || ! chmod 700 "$gpulife_path"; then
    gpulife_problem="is not a directory of yours"
  elif ! (file=$(mktemp "$gpulife_path/test.XXXXXX") && trap 'rm -f "$file"' EXIT &&
    echo '#!/bin/sh' > "$file" && chmod 700 "$file" && "$file") 2>/dev/null; then
    gpulife_problem="is full, or cannot hold programs (noexec).
  Set GPULIFE_CACHE_PARENT to another disk"
  else
    return 0
  fi
  echo "gpulife: a cache is not used, since $gpulife_path $gpulife_problem." >&2
  return 1
}
gpulife_may_start_other_nodes() {
  # Slurm gives the shell of salloc a step's number above 4 billion.
  [ "${SLURM_STEP_ID:-4294967290}" -gt 4000000000 ] || return 1
  [ -z "${OMPI_COMM_WORLD_RANK-}${PMI_RANK-}" ] || return 1
  [ "${SLURM_JOB_NUM_NODES:-${PBS_NUM_NODES:-1}}" -le 1 ] || return 0
  [ -z "${SLURM_JOB_ID-}" ] || return 1
  [ -e "${SLURM_CONF:-/etc/slurm/slurm.conf}" ] || [ -e /run/slurm/conf ]
})sh";

constexpr std::array place_words{"home", "shared", "node"};

Strings variable_lines(const ProgramRemedy& remedy, const std::string& name,
                       const std::optional<std::string>& value) {
  if (!value) {
    return {fmt::format(R"([ -z "${{{}+set}}" ] ||)", name),
            fmt::format(R"(  echo "gpulife: removed {} from your environment." >&2)", name),
            "unset " + name};
  }
  const bool is_directory = value->starts_with(own_directory);
  if (is_directory && remedy.place == DirectoryPlace::nowhere) return {};
  if (remedy.expressions.contains(name))
    return {fmt::format("export {}={}", name, remedy.expressions.at(name))};
  if (!contains(remedy.replaced, name))
    return {
        fmt::format(R"(export {0}="${{{0}={1}}}")", name, is_directory ? "$gpulife_path" : *value)};
  const auto word = is_directory ? R"("$gpulife_path")" : shell_word(*value);
  return {fmt::format(R"([ -z "${{{0}+set}}" ] || [ "${0}" = {1} ] ||)", name, word),
          fmt::format(R"(  echo "gpulife: replaced {} in your environment." >&2)", name),
          fmt::format("export {}={}", name, word)};
}

Strings only_when(const std::string& condition, Strings lines) {
  for (auto& line : lines) line.insert(0, "  ");
  lines.insert(lines.begin(), fmt::format("if {}; then", condition));
  lines.emplace_back("fi");
  return lines;
}

}  // namespace

Strings script_lines(const ProgramRemedy& remedy) {
  Strings lines;
  for (const auto& [name, value] : remedy.environment) {
    for (auto& line : variable_lines(remedy, name, value)) lines.push_back(std::move(line));
  }
  if (!remedy.needs_file.empty())
    return only_when(fmt::format("[ -e {} ]", shell_word(remedy.needs_file)), lines);
  if (remedy.directory.empty() || remedy.place == DirectoryPlace::nowhere) return lines;
  return only_when(fmt::format("gpulife_directory {} {}", remedy.directory,
                               place_words.at(static_cast<std::size_t>(remedy.place))),
                   lines);
}

Strings script_preamble(const Strings& lines) {
  if (std::ranges::none_of(lines, [](auto& line) { return contains(line, "gpulife_directory"); }))
    return {};
  return split(directory_function, '\n');
}

Path parent_directory(DirectoryPlace place, const Facts& environment) {
  auto chosen = fact(environment, "GPULIFE_CACHE_PARENT");
  if (!chosen.empty() && place != DirectoryPlace::shared) return chosen;
  return place == DirectoryPlace::node ? "/var/tmp" : fact(environment, "HOME") + "/.cache";
}

}  // namespace gpulife
