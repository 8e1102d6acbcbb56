#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "compare/summaries/summary.hpp"
#include "fake_node.hpp"
#include "features/doctor/doctor.hpp"
#include "features/run/lifecycle_table.hpp"
#include "made_up_runs.hpp"

namespace gpulife::testing {
namespace {

// A node that is like an H100 but for the seconds that are planted here.
struct SlowNode {
  int gpus = 1;
  std::map<Step, double> each_call;    // Context to release are one call for each used GPU.
  std::map<Step, double> per_visible;  // Once in a start.
  double noise = 0.002;
  std::optional<int> slow_gpu;  // Its context takes 8 s more.
  double variable_seconds = 0;  // What POCL_X adds to a context.
  double cold_build_seconds = 0;
  bool has_two_backends = false;

  double usual(Step step, int visible, int gpu) const {
    static const std::map<Step, double> healthy{
        {Step::discovery, 0.1}, {Step::context, 0.12}, {Step::release, 0.06}, {Step::exit, 0.05}};
    const auto in = [&](const auto& times) { return times.contains(step) ? times.at(step) : 0; };
    return 0.0002 + in(healthy) + in(each_call) +
           (gpu <= 0 || visible == 1 ? visible : 0) * in(per_visible) +
           (step == Step::context && gpu == slow_gpu ? 8 : 0);
  }

  void set_up(FakeNode& node) const {
    node.gpus = gpus;
    node.single_platform = false;
    if (variable_seconds > 0) node.node_environment["POCL_X"] = "1";
    node.call_seconds = [*this, &node, is_cold = true](const Invocation& invocation, Step step,
                                                       int gpu) mutable {
      const auto& changes = invocation.environment;
      const auto shown = changes.find("FAKE_VISIBLE_DEVICES");
      const auto visible = shown == changes.end() ? gpus : std::ssize(split_list(*shown->second));
      // A listing makes no context, so it has none to tear down.
      if (invocation.job.devices.empty() && step != Step::discovery) return 0.0;
      double seconds = usual(step, static_cast<int>(visible), gpu);
      if (step == Step::context && !changes.contains("POCL_X")) seconds += variable_seconds;
      if (step == Step::build && std::exchange(is_cold, false)) seconds += cold_build_seconds;
      return seconds * std::exp(noise * std::normal_distribution<double>()(node.random));
    };
  }
};

struct TimedRecord {
  Record record;
  double seconds = 0;
};

const TableRequest patient_request{.workload = {.timeout = 600}};

TimedRecord table_on(const SlowNode& slow, SamplingLimits limits = {}, std::uint64_t seed = 1) {
  FakeNode node(1, seed, slow.has_two_backends);
  slow.set_up(node);
  return {measure_table(node, patient_request, limits), node.clock};
}

TimedRecord doctor_on(const SlowNode& slow, std::optional<double> budget = {},
                      std::uint64_t seed = 1) {
  FakeNode node(1, seed, slow.has_two_backends);
  slow.set_up(node);
  return {run_doctor(node, patient_request, budget, false), node.clock};
}

const Finding* confirmed_finding(const Record& record, const char* id) {
  const auto found = std::ranges::find(record.findings, id, &Finding::id);
  return found != record.findings.end() && found->confirmed ? &*found : nullptr;
}

// As in tests/drivers/scenarios/ufosrv1.
const SlowNode ufosrv1{.gpus = 6,
                       .each_call = {{Step::discovery, 0.4}, {Step::release, 3.2}},
                       .per_visible = {{Step::discovery, 3.304}}};

// A fake node has no compile cache. On a real one, a first build adds two starts with one GPU.
constexpr double first_build_on_ufosrv1 = 2 * 7.5;

// Each has a start that grows with the visible GPUs in one step.
std::vector<SlowNode> growing_nodes(double noise) {
  std::vector<SlowNode> nodes;
  for (const int gpus : {2, 8, 16}) {
    for (const Step step : {Step::discovery, Step::context, Step::exit})
      nodes.push_back({.gpus = gpus, .per_visible = {{step, 1.5}}, .noise = noise});
  }
  return nodes;
}

// Each is slow in one step, however many GPUs are visible.
std::vector<SlowNode> evenly_slow_nodes(double noise) {
  std::vector<SlowNode> nodes;
  for (const int gpus : {2, 8, 16}) {
    for (const Step step : {Step::discovery, Step::context, Step::release})
      nodes.push_back({.gpus = gpus, .each_call = {{step, 4}}, .noise = noise});
  }
  return nodes;
}

}  // namespace

TEST_CASE("on ufosrv1 the table takes at most 140 s, saved or not") {
  for (const bool is_saved : {false, true}) {
    const auto [record, seconds] = table_on(ufosrv1, {.is_saved = is_saved});
    CHECK(seconds + first_build_on_ufosrv1 <= 140);
    for (const auto& series : record.series) CHECK(counted_samples(series) >= 2);
    CHECK(median_of(record.series.at(1), Step::discovery) == doctest::Approx(20.3).epsilon(0.01));
  }
}

TEST_CASE("a slow node's table stays right, and noise still gets more samples") {
  std::map<double, std::size_t> samples;
  for (const double noise : {0.002, 0.1}) {
    auto nodes = growing_nodes(noise);
    for (const auto& node : evenly_slow_nodes(noise)) nodes.push_back(node);
    for (const auto& node : nodes) {
      for (const auto& series : table_on(node).record.series) {
        samples[noise] += counted_samples(series);
        for (const Step step : {Step::discovery, Step::exit}) {
          const double ratio = *median_of(series, step) / node.usual(step, series.gpus, -1);
          CHECK(std::abs(std::log(ratio)) < 3 * noise);
        }
      }
    }
  }
  CHECK(samples[0.1] > samples[0.002]);
}

TEST_CASE("a long warm-up that had to compile is never counted") {
  auto node = ufosrv1;
  node.cold_build_seconds = 0.015;
  const auto series = table_on(node).record.series.at(0);
  CHECK(series.samples.at(0).warmup);
  CHECK(median_of(series, Step::build) < 0.001);
}

TEST_CASE("--runs and --budget still get more of samples that agree") {
  CHECK(counted_samples(table_on(ufosrv1, {.runs = 3}).record.series.at(1)) == 3);
  CHECK(counted_samples(table_on(ufosrv1, {.budget = 600}).record.series.at(1)) == 5);
}

TEST_CASE("saved runs of a slow node can be compared") {
  const auto answer = [](const SlowNode& before, const SlowNode& after) {
    TwoSides sides{{table_on(before, {.is_saved = true}, 1).record},
                   {table_on(after, {.is_saved = true}, 2).record}};
    return sides.compared().answer();
  };
  for (const auto& node : evenly_slow_nodes(0.002)) {
    auto slower = node;
    slower.each_call.begin()->second *= 2;
    CHECK(answer(node, slower) == Answer::regression);
    CHECK(answer(node, node) != Answer::regression);
  }
  const SlowNode affordable{.each_call = {{Step::context, 5}}};
  CHECK(answer(affordable, affordable) == Answer::same);
}

TEST_CASE("on ufosrv1 the doctor names the growth within 150 s, whatever its budget") {
  for (const auto budget : {std::optional<double>(), std::optional(1.0)}) {
    const auto [record, seconds] = doctor_on(ufosrv1, budget);
    CHECK(seconds + first_build_on_ufosrv1 <= 150);
    REQUIRE(finding_ids(record) == Strings{"scales-with-gpus", "slow-unknown", "teardown-slow"});
    CHECK(record.findings[0].confirmed);
    CHECK(record.findings[0].seconds_lost == doctest::Approx(16.5).epsilon(0.02));
    CHECK(record.findings[1].seconds_lost == doctest::Approx(3.9).epsilon(0.02));
  }
}

TEST_CASE("the doctor names the growth in any step, on quiet and noisy nodes, with two backends") {
  for (const double noise : {0.002, 0.1}) {
    for (auto node : growing_nodes(noise)) {
      for (const bool two : {false, true}) {
        node.has_two_backends = two;
        INFO(node.gpus, " GPUs, ", name_of(node.per_visible.begin()->first), ", noise ", noise);
        const auto record = doctor_on(node).record;
        const auto* found = confirmed_finding(record, "scales-with-gpus");
        REQUIRE(found != nullptr);
        CHECK(found->seconds_lost ==
              doctest::Approx(1.5 * (node.gpus - 1)).epsilon(0.02 + 3 * noise));
        CHECK(!contains(finding_ids(record), "gpu-slow"));
      }
    }
  }
}

TEST_CASE("a node that is slow with any number of GPUs gets no false cause" *
          doctest::test_suite("long")) {
  for (const double noise : {0.002, 0.1, 0.2}) {
    for (const auto& node : evenly_slow_nodes(noise)) {
      for (const auto budget : {std::optional<double>(), std::optional(1.0)}) {
        INFO(node.gpus, " GPUs, ", name_of(node.each_call.begin()->first), ", noise ", noise);
        const bool lingers = node.each_call.contains(Step::release);
        CHECK(finding_ids(doctor_on(node, budget).record) ==
              Strings{lingers ? "teardown-slow" : "slow-unknown"});
      }
    }
  }
}

TEST_CASE("a load that passes is not taken for a growth with GPUs") {
  for (int began = 0; began < 60; began += 4) {
    FakeNode node(2);
    node.call_seconds = [&](const Invocation&, Step step, int) {
      const bool is_loaded = node.clock >= began && node.clock < began + 25;
      return step != Step::discovery ? 0.001 : is_loaded ? 12 : 3;
    };
    CHECK(!contains(finding_ids(run_doctor(node, {}, {}, false)), "scales-with-gpus"));
  }
}

TEST_CASE("the doctor confirms a second cause beside the growth, even on a short budget") {
  for (const auto budget : {std::optional<double>(), std::optional(1.0)}) {
    for (const int slow_gpu : {0, 4}) {
      auto node = ufosrv1;
      node.slow_gpu = slow_gpu;
      const auto record = doctor_on(node, budget).record;
      CHECK(confirmed_finding(record, "scales-with-gpus") != nullptr);
      CHECK(confirmed_finding(record, "gpu-slow") != nullptr);
    }
    auto node = ufosrv1;
    node.variable_seconds = 6;
    const auto record = doctor_on(node, budget).record;
    CHECK(confirmed_finding(record, "scales-with-gpus") != nullptr);
    CHECK(confirmed_finding(record, "environment-slow") != nullptr);
  }
}

TEST_CASE("a second cause does not hide the slowness that neither explains") {
  auto node = ufosrv1;
  node.slow_gpu = 4;
  const auto record = doctor_on(node).record;
  const auto rest = std::ranges::find(record.findings, "slow-unknown", &Finding::id);
  REQUIRE(rest != record.findings.end());
  CHECK(rest->seconds_lost == doctest::Approx(3.9).epsilon(0.02));
}

TEST_CASE("a growth that is named early leaves time to seek gains") {
  const auto record = doctor_on({.gpus = 8, .per_visible = {{Step::discovery, 1}}}).record;
  CHECK(confirmed_finding(record, "scales-with-gpus") != nullptr);
  CHECK(std::ranges::count(record.series, trial_kind::held_open, &Series::trial) == 1);
}

TEST_CASE("a short budget goes to the trial that may explain most") {
  // The trials of the cache and of one visible GPU are earlier in the usual order.
  const SlowNode node{.gpus = 8, .each_call = {{Step::build, 0.02}}, .variable_seconds = 6};
  const auto record = doctor_on(node, 1).record;
  CHECK(confirmed_finding(record, "environment-slow") != nullptr);
  CHECK(std::ranges::count(record.series, trial_kind::baseline, &Series::trial) == 0);
  CHECK(record.clean_starts.at(0).cures.at(0).without.size() == 3);
  CHECK(finding_ids(doctor_on({.gpus = 8, .slow_gpu = 5}, 1).record) == Strings{"gpu-slow"});
}

}  // namespace gpulife::testing
