#include "features/check/health_check.hpp"

#include <doctest/doctest.h>

#include "fake_node.hpp"
#include "features/check/check_view.hpp"
#include "features/check/gpu_states.hpp"

namespace gpulife::testing {
namespace {

Strings checked(FakeNode& node, const HealthCriteria& criteria = {}) {
  return finding_ids(check_health(node, {}, criteria, 0));
}

// The first letter of each GPU's state.
std::string states_of(const Record& record) {
  std::string letters;
  for (const auto& platform : judge_platforms(record)) {
    for (const auto& gpu : platform.gpus) letters += name_of(gpu.state)[0];
  }
  return letters;
}

// Every other call takes a millisecond.
void set_times(FakeNode& node, double discovery, double each_context) {
  node.call_seconds = [=](const Invocation&, Step step, int) {
    return step == Step::discovery ? discovery : step == Step::context ? each_context : 0.001;
  };
}

FakeFault refusal(std::optional<int> gpu) { return {.gpu = gpu, .error_class = error_class::busy}; }

}  // namespace

TEST_CASE("check starts a driver once if it has a single platform, and otherwise twice") {
  for (const bool single : {true, false}) {
    FakeNode node(8);
    node.single_platform = single;
    CHECK(checked(node).empty());
    CHECK(node.invocations.size() == (single ? 1 : 2));
  }
}

TEST_CASE("check starts no worker after a hang") {
  FakeNode node(2);
  node.faults = {{.status = status::timeout, .gpu = 1}};
  CHECK(checked(node) == Strings{"gpu-hang"});
  CHECK(node.invocations.size() == 1);
  CHECK(node.clock < 25);
}

TEST_CASE("check starts no worker beside one that is stuck") {
  FakeNode node;
  node.stuck_worker = {.pid = 77, .state = "D"};
  CHECK(checked(node) == Strings{"worker-stuck"});
  CHECK(node.invocations.empty());
}

TEST_CASE("an error fails the check only if it comes again") {
  for (const Step step : {Step::load, Step::discovery, Step::queue}) {
    FakeNode once(3);
    once.faults = {{.step = step, .gpu = 1, .times = 1}};
    CHECK(checked(once) == Strings{"failed-once"});
    FakeNode always(3);
    always.faults = {{.step = step, .gpu = 1}};
    CHECK(checked(always) == Strings{"driver-error"});
  }
}

TEST_CASE("a late hang is told from slowness by what the other GPUs took") {
  for (const int gpu : {0, 3}) {
    FakeNode node(8);
    set_times(node, 11.2, 0.1);
    node.faults = {{.status = status::timeout, .gpu = gpu}};
    const auto record = check_health(node, {}, {}, 0);
    CHECK(finding_ids(record) == Strings{"gpu-hang"});
    CHECK(states_of(record).find('s') == gpu);
  }
  FakeNode slow(8);
  set_times(slow, 11.2, 3);
  const auto record = check_health(slow, {}, {}, 0);
  CHECK(health_line(record).ends_with("still at work in fake context; unproven: fake GPUs 0-7"));
  CHECK(health_of(record) == NodeHealth::unproven);
}

TEST_CASE("time in a step that was cut short counts against --max") {
  for (const auto& [discovery, context] :
       {std::pair(0., 2.), std::pair(0., 3.), std::pair(6., 3.)}) {
    FakeNode node(8);
    set_times(node, discovery, context);
    const auto record = check_health(node, {}, {.limits = {{Column::setup, 5}}}, 0);
    CHECK(record.findings.at(0).id == "limit-exceeded");
    CHECK(health_of(record) == NodeHealth::sick);
    CHECK(contains(health_line(record), context == 2 ? "took 16.0 s" : "took at least 23.0 s"));
  }
}

TEST_CASE("one error costs one more start, however many GPUs there are") {
  FakeNode node(16);
  set_times(node, 1.4, 0.001);
  node.faults = {{.times = 1}};
  const auto record = check_health(node, {}, {}, 0);
  CHECK(finding_ids(record) == Strings{"failed-once"});
  CHECK(health_of(record) == NodeHealth::proven);
  CHECK(node.invocations.size() == 3);  // With the monitor's.
}

TEST_CASE("an error that there is no time to try again leaves the GPUs unproven") {
  FakeNode node(2);
  set_times(node, 12, 0.001);
  node.faults = {{.gpu = 1}};
  const auto record = check_health(node, {}, {}, 0);
  CHECK(finding_ids(record) == Strings{"failed-once", "unfinished"});
  CHECK(states_of(record) == "uu");
}

TEST_CASE("a busy GPU hides no other's fault, whether or not errors name their GPU") {
  for (const bool named : {true, false}) {
    FakeNode node(4);
    node.errors_name_their_gpu = named;
    node.faults = {refusal(0), {.status = status::wrong_result, .step = Step::launch, .gpu = 3}};
    CHECK(states_of(check_health(node, {}, {}, 0)) == "bpps");
  }
  for (const int busy : {0, 3}) {
    FakeNode node(4);
    node.faults = {refusal(busy), {.gpu = 1, .only_with_neighbours = true}};
    CHECK(states_of(check_health(node, {}, {}, 0)) == (busy == 0 ? "bspp" : "pspb"));
  }
}

TEST_CASE("GPUs that a monitor shows as taken wait until the free ones are proven") {
  FakeNode node(16);
  set_times(node, 5, 0.001);
  for (int gpu = 0; gpu < 15; ++gpu) {
    node.faults.push_back(refusal(gpu));
    node.monitor_facts[gpu] = {{"compute_mode", "exclusive"}, {"other_processes", "1"}};
  }
  CHECK(states_of(check_health(node, {}, {}, 0)) == "bbbbbbbbbbbbbbbp");
}

TEST_CASE("a check that proves no GPU passes only if all are busy") {
  for (const Step step : {Step::discovery, Step::context}) {
    FakeNode busy(2);
    busy.faults = {{.step = step, .error_class = error_class::busy}};
    CHECK(health_of(check_health(busy, {}, {}, 0)) == NodeHealth::all_busy);
    FakeNode not_ready(2);
    not_ready.faults = {{.step = step, .error_class = error_class::passing}};
    CHECK(health_of(check_health(not_ready, {}, {}, 0)) == NodeHealth::unproven);
  }
}

TEST_CASE("the caller's limit excuses only the failures that it can cause") {
  const auto found = [](const char* setting, FakeFault fault) {
    FakeNode node;
    node.caller = {{setting, "ulimit -v is 9"}};
    node.faults = {std::move(fault)};
    return checked(node);
  };
  const Strings excused{"caller-environment"};
  CHECK(found(setting_key::caller_low_limit, {.status = status::crash}) == excused);
  CHECK(found(setting_key::caller_low_limit, {.status = status::timeout}) == Strings{"gpu-hang"});
  CHECK(found(setting_key::caller_memory_limit,
              {.step = Step::discovery, .error_class = error_class::out_of_memory}) == excused);
  CHECK(found(setting_key::caller_memory_limit, {}) == Strings{"driver-error"});
}

}  // namespace gpulife::testing
