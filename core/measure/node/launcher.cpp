#include "measure/node/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "support/text.hpp"

namespace gpulife {
namespace {

// The variables that a launcher sets for each of its processes.
struct RankVariables {
  const char* local_rank;
  const char* rank;
  const char* size;
  bool needs_size = false;  // Its local rank has a name that other software uses too.
};

// A launcher's processes inherit the variables of the one that started it, so those that are
// usually started by others come first. Slurm's come after all of these.
constexpr std::array<RankVariables, 7> launchers{
    {{"LOCAL_RANK", "RANK", "WORLD_SIZE", true},  // torchrun
     {"OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
     {"MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
     {"MPI_LOCALRANKID", "PMI_RANK", "PMI_SIZE"},
     {"FLUX_TASK_LOCAL_ID", "FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
     {"JSM_NAMESPACE_LOCAL_RANK", "JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
     {"PALS_LOCAL_RANKID", "PALS_RANKID", "PMI_SIZE"}}};  // PALS may not tell the size.

std::optional<int> number_in(const Facts& environment, const char* name) {
  return parse_integer(fact(environment, name));
}

const RankVariables* innermost_launcher(const Facts& environment) {
  const auto* found = std::ranges::find_if(launchers, [&](const RankVariables& names) {
    return number_in(environment, names.local_rank) &&
           (!names.needs_size || number_in(environment, names.size));
  });
  return found == launchers.end() ? nullptr : found;
}

}  // namespace

bool is_on_terminal() {
  return isatty(STDIN_FILENO) == 1 || isatty(STDOUT_FILENO) == 1 || isatty(STDERR_FILENO) == 1;
}

std::optional<Launcher> launcher_in(const Facts& environment, bool on_terminal) {
  const auto number = [&](const char* name) { return number_in(environment, name); };
  if (const auto* names = innermost_launcher(environment))
    return Launcher{number(names->local_rank).value_or(0), number(names->size) != 1};
  if (const auto tasks = number("SLURM_STEP_NUM_TASKS")) {
    // srun --pty gives only its first task a terminal. A step that is started from that shell
    // inherits the port, but not the terminal.
    if (environment.contains("SLURM_PTY_PORT") && (*tasks == 1 || on_terminal)) return std::nullopt;
    return Launcher{number("SLURM_LOCALID").value_or(0), *tasks > 1};
  }
  // clush and pdsh set nothing of their own, but run their command through ssh with no terminal.
  const bool has_terminal =
      environment.contains("SSH_TTY") || !contains(Strings{"", "dumb"}, fact(environment, "TERM"));
  if (environment.contains("SSH_CONNECTION") && !has_terminal) return Launcher();
  return std::nullopt;
}

std::optional<int> parallel_rank(const Facts& environment) {
  const auto number = [&](const char* name) { return number_in(environment, name); };
  if (const auto* names = innermost_launcher(environment);
      names != nullptr && number(names->size) != 1) {
    if (const auto rank = number(names->rank)) return rank;
  }
  // A batch script has SLURM_PROCID too, but no step.
  for (const auto& [rank, size] :
       {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
        std::pair("PMI_RANK", "PMI_SIZE"), std::pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS")}) {
    if (number(size) > 1) return number(rank);
  }
  return std::nullopt;
}

}  // namespace gpulife
