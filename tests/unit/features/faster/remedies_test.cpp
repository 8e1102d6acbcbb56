#include <doctest/doctest.h>

#include <algorithm>

#include "features/faster/remedy_script.hpp"
#include "features/registry.hpp"
#include "findings/remedies/remedy_table.hpp"
#include "record/facts/python_frameworks.hpp"

namespace gpulife::testing {
namespace {

// A CUDA program on the first of four GPUs, which has no fault and no connection to spare.
struct TracedProgram {
  TracedProgram() {
    const Device gpu{.facts = {{"numa_node", "1"}}};
    trace.backends = {{.name = "cuda",
                       .platforms = {{.visibility_variable = "CUDA_VISIBLE_DEVICES",
                                      .devices = {gpu, gpu, gpu, gpu}}}}};
    trace.series = {{.backend = "cuda",
                     .gpus = 1,
                     .devices = {gpu},
                     .samples = {{.start = {.evidence = StartupEvidence()}}}}};
  }

  Sample& run() { return trace.series[0].samples[0]; }

  // An empty one if it is not suggested.
  ProgramRemedy remedy(const std::string& id) const {
    const auto all = suggest_remedies(evidence);
    const auto found = std::ranges::find(all, id, &ProgramRemedy::id);
    return found == all.end() ? ProgramRemedy() : *found;
  }
  std::string lines(const std::string& id) const { return join(script_lines(remedy(id)), "\n"); }

  Record trace;
  ProgramEvidence evidence{trace, {"app"}, {{"CUDA_DEVICE_MAX_CONNECTIONS", "1"}}, true, true};
};

}  // namespace

TEST_CASE("a remedy needs its evidence") {
  Strings ids;
  for (const auto& remedy : suggest_remedies(TracedProgram().evidence)) ids.push_back(remedy.id);
  CHECK(ids == Strings{"hold", "own-gpus"});
}

TEST_CASE("hiding GPUs keeps the numbers of those in use, and stays within the job's") {
  TracedProgram program;
  program.evidence.environment["CUDA_VISIBLE_DEVICES"] = "4,5,6,7";
  program.trace.series[0].devices[0].index = 1;
  CHECK(program.remedy("own-gpus").environment.at("CUDA_VISIBLE_DEVICES") == "4,5");
  CHECK_FALSE(contains(program.lines("own-gpus"), "4"));
  CHECK(contains(program.remedy("own-gpus").only_if, "only 2 GPUs"));
  program.trace.series.push_back(program.trace.series[0]);
  CHECK(program.remedy("own-gpus").id.empty());
}

TEST_CASE("a framework's cache gets a directory, and what else it needs to keep anything") {
  TracedProgram program;
  program.run().start.evidence->caches = {{"JAX", cache_problem::off}};
  program.evidence.home = HomeDirectory::on_network;
  CHECK(program.lines("framework-cache")
            .starts_with("if gpulife_directory jax-compilation-cache-dir shared;"));
  CHECK(contains(program.lines("framework-cache"), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0"));
  program.evidence.environment["JAX_COMPILATION_CACHE_DIR"] = "/lustre/jax";
  program.run().start.evidence->caches = {{"JAX", cache_problem::unwritable}};
  CHECK_FALSE(program.remedy("framework-cache").obstacle.empty());
  program.run().start.evidence->caches = {{"Inductor", cache_problem::temporary}};
  CHECK(program.remedy("framework-cache").obstacle.empty());
  CHECK(program.remedy("framework-cache").place == DirectoryPlace::node);
  program.evidence.caches_were_warm = false;
  CHECK(contains(program.remedy("framework-cache").obstacle, "--prepare"));
}

TEST_CASE("a cache that is only switched off stays where it is") {
  TracedProgram program;
  program.evidence.environment["PYOPENCL_NO_CACHE"] = "Yes";
  program.run().start.evidence->caches = {
      {"PyOpenCL", cache_problem::off, "PYOPENCL_NO_CACHE"},
      {"Python", cache_problem::off, "PYTHONDONTWRITEBYTECODE"}};
  CHECK(program.lines("framework-cache").ends_with("\nunset PYOPENCL_NO_CACHE"));
  CHECK_FALSE(program.remedy("framework-cache").environment.contains("XDG_CACHE_HOME"));
  CHECK_FALSE(contains(program.lines("bytecode"), "PYTHONPYCACHEPREFIX"));
  program.run().start.evidence->caches[1].problem = cache_problem::unwritable;
  CHECK(contains(program.lines("bytecode"), "PYTHONPYCACHEPREFIX"));
}

TEST_CASE("a framework's switch is read as the framework reads it") {
  const auto is_off = [](const std::string& variable, const std::string& value) {
    return std::ranges::any_of(python_frameworks(), [&](const PythonFramework& framework) {
      return !framework.switched_off_by({{variable, value}}).empty();
    });
  };
  CHECK(is_off("PYOPENCL_NO_CACHE", "1"));
  CHECK_FALSE(is_off("PYOPENCL_NO_CACHE", "0"));
  CHECK(is_off("JAX_ENABLE_COMPILATION_CACHE", "Off"));
  CHECK_FALSE(is_off("JAX_ENABLE_COMPILATION_CACHE", "true"));
}

TEST_CASE("only variables that tune the program's own driver are removed, and never a limit") {
  TracedProgram program;
  program.evidence.environment = {{"CUDA_FORCE_PTX_JIT", "1"},
                                  {"CUDA_VISIBLE_DEVICES", "0"},
                                  {"CUDA_DEVICE_MEMORY_LIMIT_0", "8g"},
                                  {"CUDA_CACHE_MAXSIZE", "1000000"},
                                  {"CUDA_HOME", "/cuda"},
                                  {"POCL_DEBUG", "1"}};
  CHECK(program.remedy("without-variables").title == "without CUDA_FORCE_PTX_JIT");
}

TEST_CASE("one connection and lazy loading are safe only where the trace shows no concurrency") {
  TracedProgram program;
  program.evidence.environment.clear();
  program.run().metrics["eager_loading"] = {1, "flag"};
  CHECK(program.remedy("connections").only_if.empty());
  CHECK(program.remedy("lazy-loading").only_if.empty());
  auto& process = program.trace.series[0];
  SUBCASE("streams") { program.run().metrics["several_streams"] = {1, "flag"}; }
  SUBCASE("NCCL") { program.run().metrics["can_span_ranks"] = {1, "flag"}; }
  SUBCASE("GPUs") { process.devices.emplace_back(); }
  SUBCASE("processes") { program.trace.series.assign(2, Series(process)); }
  SUBCASE("ranks") { program.evidence.is_one_rank_of_many = true; }
  SUBCASE("--until") { program.evidence.ran_to_exit = false; }
  SUBCASE("an untraced process") { program.evidence.has_unseen_calls = true; }
  CHECK_FALSE(program.remedy("connections").only_if.empty());
  CHECK_FALSE(program.remedy("lazy-loading").only_if.empty());
}

TEST_CASE("the user's own number of connections is not replaced") {
  TracedProgram program;
  program.evidence.environment["CUDA_DEVICE_MAX_CONNECTIONS"] = "4";
  CHECK(contains(program.remedy("connections").only_if, "you have set another value"));
}

TEST_CASE("a program is bound to its GPU's NUMA node only if the job may use several") {
  TracedProgram program;
  program.evidence.numa_nodes = {{1, {4, 5, 6, 12}}};
  CHECK(program.remedy("numa-node").id.empty());
  program.evidence.numa_nodes[0] = {0, 1};
  CHECK(program.remedy("numa-node").wrapper == Strings{"taskset", "-c", "4-6,12-12"});
}

TEST_CASE("each row of the table has its own id and a test, and names only findings that exist") {
  const auto rules = registry();
  Strings ids;
  for (const auto& row : remedy_table()) {
    INFO(std::string(row.id));
    CHECK(!contains(ids, row.id));
    ids.emplace_back(row.id);
    CHECK((row.for_node != nullptr || row.for_program != nullptr));
    CHECK((row.finding.empty() || std::ranges::count(rules, row.finding, &Rule::id) == 1));
  }
}

}  // namespace gpulife::testing
