#include "measure/node/launcher.hpp"

#include <doctest/doctest.h>

namespace gpulife {
namespace {

int local_rank_in(const Facts& environment) {
  return launcher_in(environment, false).value_or(Launcher{-1}).local_rank;
}

TEST_CASE("each launcher's ranks are known, also inside a Slurm step") {
  const std::vector<Facts> launched{
      {{"JSM_NAMESPACE_LOCAL_RANK", "1"}, {"JSM_NAMESPACE_RANK", "5"}, {"JSM_NAMESPACE_SIZE", "8"}},
      {{"PALS_LOCAL_RANKID", "1"}, {"PALS_RANKID", "5"}},
      {{"FLUX_TASK_LOCAL_ID", "1"}, {"FLUX_TASK_RANK", "5"}, {"FLUX_JOB_SIZE", "8"}},
      {{"MV2_COMM_WORLD_LOCAL_RANK", "1"},
       {"MV2_COMM_WORLD_RANK", "5"},
       {"MV2_COMM_WORLD_SIZE", "8"}},
      {{"MPI_LOCALRANKID", "1"}, {"PMI_RANK", "5"}, {"PMI_SIZE", "8"}},
      {{"LOCAL_RANK", "1"}, {"RANK", "5"}, {"WORLD_SIZE", "8"}}};
  for (auto environment : launched) {
    CAPTURE(environment.begin()->first);
    CHECK(local_rank_in(environment) == 1);
    environment.insert(
        {{"SLURM_STEP_NUM_TASKS", "2"}, {"SLURM_LOCALID", "0"}, {"SLURM_PROCID", "1"}});
    CHECK(local_rank_in(environment) == 1);
    CHECK(launcher_in(environment, false).value_or(Launcher()).several);
    CHECK(parallel_rank(environment) == 5);
  }
}

TEST_CASE("torchrun counts before the mpirun that started it") {
  CHECK(local_rank_in(
            {{"OMPI_COMM_WORLD_LOCAL_RANK", "0"}, {"LOCAL_RANK", "3"}, {"WORLD_SIZE", "8"}}) == 3);
}

TEST_CASE("a stray LOCAL_RANK does not silence a check") {
  CHECK(!launcher_in({{"LOCAL_RANK", "3"}}, false));
}

TEST_CASE("a job's own RANK and WORLD_SIZE do not replace Slurm's rank") {
  CHECK(parallel_rank({{"RANK", "0"},
                       {"WORLD_SIZE", "8"},
                       {"SLURM_STEP_NUM_TASKS", "2"},
                       {"SLURM_PROCID", "1"}}) == 1);
}

TEST_CASE("a job of one process keeps its file names") {
  const Facts alone{{"FLUX_TASK_LOCAL_ID", "0"}, {"FLUX_TASK_RANK", "0"}, {"FLUX_JOB_SIZE", "1"}};
  CHECK(!launcher_in(alone, false).value_or(Launcher{0, true}).several);
  CHECK(!parallel_rank(alone));
}

TEST_CASE("the shell of srun -n 4 --pty is no launcher, but a step started from it is") {
  const Facts pty{{"SLURM_STEP_NUM_TASKS", "4"}, {"SLURM_LOCALID", "0"}, {"SLURM_PTY_PORT", "1"}};
  CHECK(!launcher_in(pty, true));
  CHECK(launcher_in(pty, false));
}

}  // namespace
}  // namespace gpulife
