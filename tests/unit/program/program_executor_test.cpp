#include "program/program_executor.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compare/paired_sampling.hpp"

namespace gpulife {

// In a child, since the executor keeps the process's signals blocked.
TEST_CASE("two commands are sampled in pairs, untraced, each in its own environment") {
  const pid_t child = fork();
  if (child == 0) {
    const auto side = [](const std::string& name) {
      return Invocation{
          .program = {.command = {"sh", "-c", "test \"$SIDE-$GPULIFE_TRACE\" = " + name + "-"}},
          .environment = {{"SIDE", name}}};
    };
    Trials trials{{.invocation = side("a")},
                  {.series = {.paired_with = 0}, .invocation = side("b")}};
    ProgramExecutor executor({}, nullptr);
    run_experiment(trials, executor, PairedSampling(trials, paired_criteria(), {{3}, unlimited}));
    _exit(static_cast<int>(10 * counted_samples(trials[0].series) +
                           counted_samples(trials[1].series)));
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK(WEXITSTATUS(status) == 33);
}

}  // namespace gpulife
