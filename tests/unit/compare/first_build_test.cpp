#include <doctest/doctest.h>

#include "compare/first_build_sampling.hpp"
#include "fake_node.hpp"
#include "made_up_runs.hpp"

namespace gpulife::testing {
namespace {

// A node whose start takes `start` seconds, and a first build `build` more.
struct CompilingNode {
  FakeNode node;
  double start = 0.33;
  double build = 0.019;
  double build_with_b = 0.019;
  double build_noise = 0.02;

  CompilingNode() {
    node.script = [this](const Invocation& invocation) {
      std::normal_distribution<double> normal;
      const auto noisy = [&](double seconds, double noise) {
        return seconds * std::exp(noise * normal(node.random));
      };
      const double cold = invocation.environment.contains("B") ? build_with_b : build;
      return Sample{.seconds = {{Step::spawn, 0.001},
                                {Step::context, noisy(start, 0.05)},
                                {Step::build,
                                 invocation.cache.mode == "cold" ? noisy(cold, build_noise) : 1e-4},
                                {Step::exit, 0.001}}};
    };
  }

  static Trial trial(const EnvironmentChanges& environment = {}) {
    Trial made{
        .series = {.backend = "fake", .gpus = 1, .facts = {{fact_key::cache_variable, "CACHE"}}},
        .invocation = {.environment = environment, .cache = {.paths = {"CACHE"}}}};
    made.invocation.job.task = task::sample;
    add_first_build(made);
    return made;
  }

  FirstBuildSamples table(SamplingLimits limits) {
    Trials trials{trial()};
    run_experiment(trials, node, TableSampling(limits_before_first_builds(trials, limits)));
    run_experiment(trials, node, FirstBuildSampling(limits));
    return series_of(trials[0]).first_build;
  }

  std::vector<Series> pairs(SamplingLimits limits = {}) {
    Trials trials{trial(), trial({{"B", "1"}})};
    trials[1].series.paired_with = 0;
    run_experiment(trials, node, PairedSampling(trials, paired_criteria(), ab_schedule(limits)));
    return {series_of(trials[0]), series_of(trials[1])};
  }
};

// A run whose cached build takes `cached` seconds, and whose first builds take `cold`.
Record run_with_first_build(double cached, double cold, unsigned seed, int samples = 5) {
  auto record = run_record("n1", {.factors = {{Step::build, cached / 0.0002}}, .seed = seed});
  const RunRecipe recipe{
      .factors = {{Step::build, cold / 0.0002}}, .samples = samples, .seed = seed + 9};
  record.series[0].first_build = {stop_reason::runs, noisy_series(recipe).samples};
  return record;
}

}  // namespace

TEST_CASE("the stopping rule decides how many first builds a run takes") {
  CompilingNode machine;
  SUBCASE("one, if it is only printed") { CHECK(machine.table({}).samples.size() == 1); }
  SUBCASE("three, if it is saved and they are a small part of the start") {
    CHECK(machine.table({.is_saved = true}).samples.size() == 3);
  }
  SUBCASE("more, if they are most of the start, and noisy") {
    machine.build = 1;
    machine.build_noise = 0.3;
    CHECK(machine.table({.is_saved = true}).samples.size() == 7);
    CHECK(machine.table({.runs = 2, .is_saved = true}).samples.size() == 2);
  }
  SUBCASE("no more than its time allows on a slow node") {
    machine.start = 9;
    CHECK(machine.table({.is_saved = true}).samples.size() == 1);
    CHECK(machine.table({.runs = 7, .is_saved = true}).samples.size() == 1);
  }
  SUBCASE("a budget has room for them") {
    CHECK(machine.table({.budget = 8, .is_saved = true}).samples.size() == 3);
    CHECK(machine.node.clock < 8.2);
  }
  SUBCASE("none, if the budget is too short") {
    CHECK(machine.table({.budget = 0.5}) == FirstBuildSamples{stop_reason::budget});
  }
  SUBCASE("none, if the cached samples fail") {
    machine.node.script = [](const Invocation&) { return Sample{.status = status::timeout}; };
    CHECK(machine.table({}) == FirstBuildSamples{stop_reason::skipped});
  }
  SUBCASE("no second one, if the driver did not use the private cache") {
    machine.node.script = [](const Invocation& invocation) {
      return invocation.cache.must_be_used ? Sample{.status = status::absent} : taking(0.1);
    };
    const auto first_build = machine.table({.is_saved = true});
    CHECK(first_build.stopped == stop_reason::no_private_cache);
    CHECK(first_build.samples.size() == 1);
  }
}

TEST_CASE("first-build pairs stop when they are settled, whatever the cached pairs do") {
  CompilingNode machine;
  SUBCASE("a small one after three") {
    for (const auto& side : machine.pairs()) {
      CHECK(side.first_build.stopped == stop_reason::clear);
      CHECK(side.first_build.samples.size() == 3);
      CHECK(counted_samples(side) >= 8);
    }
  }
  SUBCASE("a slower one is found") {
    machine.build = 0.5;
    machine.build_with_b = 1.1;
    const auto sides = machine.pairs();
    CHECK(sides[1].first_build.samples.size() < 8);
    const auto judged = judge_pairs(sides[0], sides[1], paired_criteria());
    CHECK(judgement_of(judged, FirstBuild{})->verdict == Verdict::slower);
  }
  SUBCASE("a very long one leaves the cached pairs their time") {
    machine.build = machine.build_with_b = 100;
    const auto sides = machine.pairs();
    CHECK(sides[1].first_build.samples.size() == 1);
    CHECK(counted_samples(sides[1]) >= 8);
  }
}

TEST_CASE("a first build is blamed only for what the cached columns do not explain") {
  const auto blamed = [](double cached, double cold) {
    TwoSides sides{{run_with_first_build(0.05, 0.1, 1)}, {run_with_first_build(cached, cold, 2)}};
    return largest_change(sides.compared().series, Verdict::slower).value().judgement.measure;
  };
  CHECK(blamed(0.05, 0.5) == Measure(FirstBuild{}));
  CHECK(blamed(0.25, 0.33) == Measure(Column::compilation));
  CHECK(blamed(0.25, 1.5) == Measure(FirstBuild{}));
}

TEST_CASE("a stall in a side's only first build is no regression, but a slow compiler is") {
  const auto slower_at = [](double cold) {
    TwoSides sides{{run_with_first_build(2e-4, 3e-4, 1, 1)},
                   {run_with_first_build(2e-4, cold, 1, 1)}};
    return largest_change(sides.compared().series, Verdict::slower).has_value();
  };
  CHECK_FALSE(slower_at(0.02));
  CHECK(slower_at(0.2));
}

TEST_CASE("one short first build a side is enough for an answer, and none leaves it settled") {
  TwoSides single{{run_with_first_build(2e-4, 0.019, 1, 1)},
                  {run_with_first_build(2e-4, 0.019, 2, 1)}};
  const auto both = single.compared();
  CHECK(both.is_settled());
  CHECK(backends_without_first_build(both.series).empty());

  TwoSides older{{run_record("n1")}, {run_with_first_build(2e-4, 5, 2)}};
  const auto one = older.compared();
  CHECK(one.is_settled());
  CHECK(backends_without_first_build(one.series) == Strings{"cuda"});
}

}  // namespace gpulife::testing
