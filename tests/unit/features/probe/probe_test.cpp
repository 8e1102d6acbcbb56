#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "compare/summaries/observations.hpp"
#include "fake_node.hpp"
#include "features/probe/episodes.hpp"
#include "features/probe/growth.hpp"
#include "features/probe/watch.hpp"

namespace gpulife::testing {
namespace {

// Launches for so long; `launch_at` gives each one's time from the Unix time of its start.
Sample launching(double from, double seconds, const std::function<double(double)>& launch_at) {
  Observation starts{{observed::launched_at}, "s after start"};
  Observation times{{observed::launch}};
  for (double at = 0; at < seconds; at += times.values.back()) {
    starts.values.push_back(at);
    times.values.push_back(launch_at(from + at));
  }
  Sample sample = taking(seconds);
  sample.started = from;
  sample.probe.observations = {starts, times, {{observed::on_device}, "s", times.values}};
  return sample;
}

Growth::Kind kind_of_growth(const std::function<double(int)>& bytes_after) {
  Observation resident{{observed::host_memory}, "B"};
  for (int cycle = 0; cycle < 30; ++cycle) resident.values.push_back(bytes_after(cycle));
  return growths_of({.samples = {{.probe = {.observations = {resident}}}}}).at(0).kind;
}

class CountingLog final : public WatchLog {
 public:
  bool begin(const Record& /*record*/) override { return true; }
  bool append(const WatchInterval& /*interval*/) override { return ++lines > 0; }

  int lines = 0;
};

double duration_of(const Invocation& invocation) {
  return static_cast<double>(invocation.job.probe.milliseconds) / 1e3;
}

}  // namespace

TEST_CASE("a summarised sample keeps its quantiles within 2.5%, and its count and worst exactly") {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> noise(-5, 0.5);
  const Series raw{.samples = {launching(0, 10, [&](double) { return noise(random); })}};
  const Series summary{.samples = {summarised(raw.samples[0])}};
  const Quantity invocation{observed::launch};
  for (const double fraction : {0.1, 0.5, 0.99}) {
    CHECK(*pooled_quantile(summary, invocation, fraction) /
              *pooled_quantile(raw, invocation, fraction) ==
          doctest::Approx(1).scale(0).epsilon(0.025));
  }
  CHECK(pooled_quantile(summary, invocation, 1) == pooled_quantile(raw, invocation, 1));
  CHECK(pooled_count(summary, invocation) == pooled_count(raw, invocation));
  CHECK(summary.samples[0].probe.periods.size() <= 24);
}

TEST_CASE("noise and stray spikes make no sustained episode") {
  std::mt19937_64 random(2);
  std::lognormal_distribution<double> noise(-5, 0.1);
  for (int run = 0; run < 10; ++run) {
    const auto jitter = jitter_of({.samples = {launching(0, 6, [&](double) {
                                     return noise(random) + (random() % 300 == 0 ? 0.05 : 0);
                                   })}});
    CHECK(std::ranges::none_of(jitter.episodes, &Episode::sustained));
  }
}

TEST_CASE("five days of watch stay within a fixed size, and keep the one slow episode") {
  constexpr double slow_from = 200'000;
  std::mt19937_64 random(3);
  FakeNode node;
  node.script = [&](const Invocation& invocation) {
    // Launches of seconds keep the test quick; the changing level defeats plain merging.
    const double level = 10 + static_cast<double>(random() % 2) * 2;
    return launching(node.clock, duration_of(invocation), [&](double at) {
      return at >= slow_from && at < slow_from + 600 ? 30 : level;
    });
  };
  CountingLog log;
  const auto record = keep_watch(node, {workload::jitter}, {5 * 86400, 30}, log);
  CHECK(log.lines == 5 * 2880 + 2);
  REQUIRE(record.series[0].samples.size() == 1);
  CHECK(record.series[0].samples[0].probe.periods.size() <= 4000);
  const auto episodes = jitter_of(record.series[0]).episodes;
  REQUIRE(episodes.size() == 1);
  CHECK(std::abs(episodes[0].begin - slow_from) <= 30);
  CHECK(std::abs(episodes[0].seconds - 600) <= 60);
}

TEST_CASE("only growth that goes on is a leak") {
  using Kind = Growth::Kind;
  CHECK(kind_of_growth([](int cycle) { return 1e8 + 2e6 * cycle; }) == Kind::serious_leak);
  CHECK(kind_of_growth([](int cycle) { return 1e8 + 1e6 * (cycle - cycle % 4) / 4; }) ==
        Kind::leak);
  CHECK(kind_of_growth([](int cycle) { return 1e8 + 4096 * cycle; }) == Kind::slight);
  CHECK(kind_of_growth([](int cycle) { return 1e8 + 1e7 * (cycle % 3); }) != Kind::leak);
  CHECK(kind_of_growth([](int cycle) { return 1e8 - 5e7 * std::pow(0.7, cycle); }) ==
        Kind::one_off);
  for (int step = 1; step < 26; ++step) {
    CHECK(kind_of_growth([&](int cycle) { return cycle < step ? 1e8 : 2e8; }) == Kind::one_off);
  }
}

TEST_CASE("a probe ends by its deadline, having sampled its GPUs alike") {
  FakeNode node(3);
  node.script = [](const Invocation&) { return taking(0.35); };
  const auto record = run_probe(node, {workload::transfer}, {.budget = 5});
  CHECK(node.clock == doctest::Approx(4.904));
  REQUIRE(record.series.size() == 6);  // Each GPU with the others hidden, and among them.
  CHECK(record.series[0].samples.size() == 3);
  CHECK(record.series[5].samples.size() == 2);
  CHECK(record.series[5].stopped == stop_reason::budget);
}

TEST_CASE("a probe does not try the other kinds of memory on a GPU that hung") {
  FakeNode node;
  node.faults = {{.status = status::timeout}};
  CHECK(run_probe(node, {workload::memory}, {.runs = 3}).series.size() == 1);
  CHECK(node.invoked(task::probe) == 1);
}

TEST_CASE("a probe gives up after three hangs, however many GPUs are left") {
  FakeNode node(64);
  node.faults = {{.status = status::timeout}};
  const auto record = run_probe(node, {workload::transfer}, {.runs = 3});
  CHECK(node.invoked(task::probe) == 3);
  CHECK(record.notes.back().id == "skipped-after-hang");
}

TEST_CASE("timed workloads share the budget, and learn what a worker adds") {
  FakeNode node(2);
  node.script = [](const Invocation& invocation) { return taking(1 + duration_of(invocation)); };
  const auto record = run_probe(node, {workload::jitter}, {});
  CHECK(node.clock == doctest::Approx(14).epsilon(0.001));
  REQUIRE(record.series.size() == 4);
  for (const auto& series : record.series) CHECK(series.samples.size() == 1);
}

}  // namespace gpulife::testing
