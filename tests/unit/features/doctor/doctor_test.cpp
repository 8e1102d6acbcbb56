#include "features/doctor/doctor.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "fake_node.hpp"
#include "findings/evidence.hpp"

namespace gpulife::testing {
namespace {

auto series_of_kind(const Record& record, TrialKind kind) {
  return std::ranges::count(record.series, kind, &Series::trial);
}

}  // namespace

TEST_CASE("the doctor tries each GPU of a sound node alone, and finds nothing") {
  FakeNode node(4);
  const auto record = run_doctor(node, {}, {}, false);
  CHECK(series_of_kind(record, trial_kind::overview) == 1);
  CHECK(series_of_kind(record, trial_kind::gpu_alone) == 4);
  CHECK(record.findings.empty());
}

TEST_CASE("the doctor profiles a slow start and proves its cause, within its budget") {
  FakeNode node;
  node.monitor_facts[0] = {{"persistence", "off"}};
  node.call_seconds = [&](const Invocation& invocation, Step step, int) {
    const double noise = static_cast<double>(node.random() % 100) * 1e-6;
    return noise + (step == Step::discovery && !invocation.held_open ? 0.9 : 0.001);
  };
  const auto record = run_doctor(node, {}, 27, false);
  CHECK(series_of_kind(record, trial_kind::attribution) == 1);
  CHECK(std::ranges::count(node.invocations, true, &Invocation::profiled) == 1);
  const Evidence evidence(record);
  const auto* held = evidence.best_what_if(trial_kind::held_open);
  REQUIRE(held != nullptr);
  CHECK(held->gain() == doctest::Approx(0.9).epsilon(0.01));
  CHECK(fact(held->series->devices.at(0).facts, "persistence") == "off");
  CHECK(node.clock < 30);
}

TEST_CASE("of many variables, the doctor blames only the guilty one, and never a limit") {
  FakeNode node;
  node.single_platform = false;
  for (const char* name : {"POCL_A", "POCL_B", "POCL_C", "POCL_D", "POCL_E", "POCL_MEMORY_LIMIT"})
    node.node_environment[name] = "1";
  node.call_seconds = [&](const Invocation& invocation, Step step, int) {
    const double noise = static_cast<double>(node.random() % 100) * 1e-6;
    return noise +
           (step == Step::context && !invocation.environment.contains("POCL_D") ? 0.2 : 0.001);
  };
  const auto record = run_doctor(node, {}, {}, false);
  const auto found = std::ranges::find(record.findings, "environment-slow", &Finding::id);
  REQUIRE(found != record.findings.end());
  CHECK(found->summary == "POCL_D=1 slows every start.");
  CHECK(std::ranges::none_of(node.invocations, [](const Invocation& invocation) {
    return invocation.environment.contains("POCL_MEMORY_LIMIT");
  }));
}

TEST_CASE("the doctor finds the GPU that hangs, and --deep leaves it out") {
  FakeNode node(3);
  node.faults = {{.status = status::timeout, .gpu = 1}};
  const auto record = run_doctor(node, {}, {}, true);
  CHECK(contains(finding_ids(record), "gpu-hang"));
  CHECK(series_of_kind(record, trial_kind::probe) > 0);
  CHECK(node.clock < 2 * Workload().timeout);
}

TEST_CASE(
    "a driver that hangs on each of 64 GPUs costs the doctor and its probes three deadlines") {
  FakeNode node(64);
  node.faults = {{.status = status::timeout}};
  const auto record = run_doctor(node, {}, {}, true);
  CHECK(node.faults[0].struck_at.size() == 3);
  CHECK(contains(finding_ids(record), "gpu-hang"));
  CHECK(text_of(record.notes.at(0)).ends_with("and 60 more."));
}

}  // namespace gpulife::testing
