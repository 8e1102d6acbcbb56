#include "features/trace/builds.hpp"

#include <doctest/doctest.h>

#include "compare/summaries/start_measures.hpp"
#include "made_up_records.hpp"
#include "program/build_options.hpp"

namespace gpulife::testing::made_up {
namespace {

KernelBuild source_build(const std::string& source, const std::string& options = "") {
  return {.call = "nvrtcCompileProgram",
          .step = "build",
          .name = "scale",
          .source = source,
          .options = build_options_in(options, 4711),
          .calls = 1,
          .seconds = 2};
}

Record runs_that_build(const std::vector<std::vector<KernelBuild>>& runs) {
  auto process = series({});
  process.condition = {.workload = "trace", .program = "app"};
  process.samples.clear();
  for (const auto& builds : runs) {
    auto& run = process.samples.emplace_back();
    run.seconds[Step::build] = 2.0 * static_cast<double>(builds.size());
    run.total_seconds = 9;
    run.metrics = {{"first_launch", {4, "s"}}, {"launches.0", {1, ""}}, {"compiles", {1, ""}}};
    run.start.evidence = StartupEvidence{.builds = builds};
  }
  return {.kind = record_kind::trace, .series = {process}};
}

}  // namespace

TEST_CASE("only the user's own builds get the advice to ship binaries") {
  const auto advice = [](const std::string& library, const PythonLines& lines) {
    auto build = source_build("a");
    build.library = library;
    build.lines = lines;
    return findings_of(runs_that_build({{build}})).at(0).fix;
  };
  CHECK(contains(advice("", {}), "Ship binaries"));
  CHECK(contains(advice("libffi.so.8", {"a.py:1", "a.py:1"}), "Ship binaries"));
  CHECK(contains(advice("libffi.so.8", {}), "If the kernels are your own"));
  CHECK(contains(advice("libcudnn_graph.so.9", {"a.py:1", "a.py:1"}), "cudnn.benchmark"));
  CHECK(contains(advice("libufo.so.1", {}), "come through libufo.so.1"));
  CHECK(contains(advice("nvrtc.cpython-312.so", {"cupy/cuda/compiler.py:9", "a.py:1"}),
                 "come through cupy."));
}

TEST_CASE("a driver's cache that is off or unwritable comes before any advice on binaries") {
  auto record = runs_that_build({{source_build("a")}});
  auto& facts = record.series[0].facts;
  CHECK(findings_of(record).at(0).commands.empty());
  facts = {{fact_key::cache_variable, "A_PATH"}, {fact_key::cache_disabled_by, "A_CACHE=0"}};
  auto found = findings_of(record).at(0);
  CHECK(found.summary == "A_CACHE=0 turns the driver's compile cache off.");
  CHECK(found.fix == "Turn it on.");
  CHECK(found.commands == Strings{"unset A_CACHE"});

  facts[fact_key::cache_problem] = "the disk is full";
  CHECK(findings_of(record).at(0).commands.back() == "unset A_CACHE");
  facts.erase(fact_key::cache_disabled_by);
  found = findings_of(record).at(0);
  CHECK(found.summary == "The driver cannot write its compile cache.");
  CHECK(contains(found.evidence.at(0), "the disk is full"));
  CHECK(contains(join(found.commands, " "), "export A_PATH="));
  CHECK_FALSE(contains(found.fix, "binaries"));
}

TEST_CASE("two runs' builds are matched before any is called changed") {
  const auto compared = [](const std::vector<std::vector<KernelBuild>>& runs) {
    return builds_over_runs(runs_that_build(runs).series[0]);
  };
  const auto small = source_build("a", "-DN=1");
  const auto large = source_build("a", "-DN=2");
  CHECK(compared({{small}}).sentences().empty());
  const auto reordered = compared({{small, large}, {large, small}});
  CHECK(reordered.same.count == 2);
  CHECK(reordered.changed_seconds() == 0);
  const auto added = compared({{small}, {large, small}});
  CHECK(added.unmatched.count == 1);
  CHECK(added.changed_seconds() == 0);
  CHECK(compared({{small}, {source_build("b", "-DN=1")}}).other_source.count == 1);
  auto nameless = std::vector{source_build("a"), source_build("b")};
  nameless[0].name = nameless[1].name = "";
  CHECK(compared({{nameless[0]}, {nameless[1]}}).unmatched.count == 1);
  const auto changed = compared({{source_build("a", "-w -I /tmp/4700 -DN=47110")},
                                 {source_build("a", "-w -I /tmp/4711 -DN=147111")}});
  CHECK(changed.options == Strings{"-I", "-DN"});
  CHECK(changed.options_with_process_id == Strings{"-I"});
}

TEST_CASE("a warm-up counts as the run before, and a changing source is not blamed on the cache") {
  auto record = runs_that_build({{source_build("a")}, {source_build("b")}});
  record.series[0].samples[0].warmup = true;
  const auto finding = findings_of(record).at(0);
  CHECK(contains(finding.summary, "at every start"));
  CHECK(finding.fix.starts_with("Keep the source the same"));
}

TEST_CASE("the first run's filling of a cache is not mixed into the time of a later start") {
  const auto build = source_build("a");
  auto record = runs_that_build({{build}, {build}});
  auto& runs = record.series[0].samples;
  runs[0].seconds[Step::build] = 8;
  const auto again = findings_of(record).at(0);
  CHECK((again.confirmed && again.seconds_lost == 2));
  CHECK(contains(again.evidence.at(0), "in a later run, and 8.00 s in the first"));
  runs[1].seconds[Step::build] = runs[1].start.evidence->builds[0].seconds = 0.01;
  const auto cached = findings_of(record).at(0);
  CHECK((!cached.confirmed && cached.seconds_lost == 8));
  CHECK(contains(cached.evidence.at(0), "in the first run"));
}

TEST_CASE("an older trace and a newer one of the same start have the same measures") {
  const Sample older{
      .start = {.ready_seconds = 3, .parts = {{"driver", "clFinish", 2}, {"wait", "a socket", 1}}}};
  auto newer = older;
  newer.start.evidence = StartupEvidence{.compiling_watched = true};
  newer.start.parts[0].seconds = 0.5;
  newer.start.parts[1].peer = "127.0.0.1:80";
  newer.start.parts.push_back(
      {.kind = "compile", .name = "clFinish", .seconds = 1.5, .in_other_call = true});
  int only_in_newer = 0;
  for (const auto& measure : start_measures({.samples = {newer}})) {
    const auto before = seconds_of(older, measure);
    CHECK(seconds_of(newer, measure) == before.value_or(1.5));
    only_in_newer += before ? 0 : 1;
  }
  CHECK(only_in_newer == 1);
}

}  // namespace gpulife::testing::made_up
