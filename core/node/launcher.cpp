#include "node/launcher.hpp"

#include "support/text.hpp"

namespace gpulife {

std::optional<Launcher> launcher_in(const Facts& environment) {
  const auto number = [&](const char* name) { return parse_integer(fact(environment, name)); };
  // MPI's first: inside a Slurm job, all of a node's ranks inherit the SLURM_LOCALID of its daemon.
  for (const auto& [local_rank, size] :
       {std::pair("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_SIZE"),
        std::pair("MPI_LOCALRANKID", "PMI_SIZE")}) {
    if (const auto rank = number(local_rank)) return Launcher{*rank, number(size) != 1};
  }
  if (const auto tasks = number("SLURM_STEP_NUM_TASKS")) {
    if (*tasks == 1 && environment.contains("SLURM_PTY_PORT")) return std::nullopt;
    return Launcher{number("SLURM_LOCALID").value_or(0), *tasks > 1};
  }
  // clush and pdsh set nothing of their own, but run their command through ssh with no terminal.
  const bool has_terminal =
      environment.contains("SSH_TTY") || !contains(Strings{"", "dumb"}, fact(environment, "TERM"));
  if (environment.contains("SSH_CONNECTION") && !has_terminal) return Launcher();
  return std::nullopt;
}

}  // namespace gpulife
