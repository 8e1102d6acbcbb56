#include <doctest/doctest.h>

#include "compare/summaries/run_facts.hpp"
#include "features/diff/comparison_text.hpp"
#include "made_up_runs.hpp"

namespace gpulife::testing {
namespace {

// Seven runs of a program whose start has these imports, and 1 s in the driver.
Record started_program(const std::map<std::string, double>& imports, std::uint64_t loads = 3) {
  Series series{.backend = "cuda", .gpus = 1, .condition = {.workload = "trace", .program = "app"}};
  for (int round = 1; round <= 7; ++round) {
    const double noise = 1 + 0.002 * round;
    Sample sample{.round = round,
                  .profile = {{.kind = "api", .name = "cuModuleLoad", .calls = loads}}};
    sample.start.ready_event = ready_event::first_kernel;
    sample.start.parts = {{startup_kind::driver, "cuInit", noise}};
    for (const auto& [name, seconds] : imports)
      sample.start.parts.push_back({startup_kind::import, name, seconds * noise});
    for (const auto& part : sample.start.parts)
      sample.start.ready_seconds = sample.start.ready_seconds.value_or(0) + part.seconds;
    sample.total_seconds = sample.start.ready_seconds;
    series.samples.push_back(sample);
  }
  return {.kind = record_kind::trace, .node = {"a"}, .series = {series}};
}

const Judgement* start_judgement(const Comparison& comparison, const std::string& kind = "",
                                 const std::string& name = "") {
  return judgement_of(comparison.series.at(0).judgements,
                      StartMeasure{ready_event::first_kernel, kind, name});
}

}  // namespace

TEST_CASE("a slower start is blamed on its part, even one that is new") {
  TwoSides sides{{started_program({{"torch", 2}})},
                 {started_program({{"torch", 2}, {"scipy", 1}})}};
  const auto comparison = sides.compared();
  CHECK(start_judgement(comparison)->verdict == Verdict::slower);
  CHECK(start_judgement(comparison, "import", "scipy")->verdict == Verdict::slower);
  CHECK(start_judgement(comparison, "import", "torch")->verdict == Verdict::same);
  CHECK(comparison_headline(comparison).text.starts_with("Regression: import scipy"));
  CHECK(contains(comparison_headline(comparison).text, "time to ready went from 3.02 s to 4.03 s"));
}

TEST_CASE("a small or noisy part decides nothing") {
  TwoSides sides{{started_program({{"tiny", 0.01}, {"noisy", 0.2}, {"torch", 2}})},
                 {started_program({{"tiny", 0.05}, {"noisy", 0.2}, {"torch", 2}})}};
  for (auto& sample : sides.after[0].series[0].samples)
    sample.start.parts[1].seconds *= sample.round % 2 == 0 ? 0.2 : 2;
  const auto comparison = sides.compared();
  CHECK(start_judgement(comparison, "import", "tiny") == nullptr);
  CHECK(start_judgement(comparison, "import", "noisy") == nullptr);
  CHECK(comparison.answer() == Answer::same);
}

TEST_CASE("the start of a program that crashed after it was ready is compared") {
  TwoSides sides{{started_program({{"torch", 2}}, 3)}, {started_program({{"torch", 4}}, 40)}};
  for (auto* side : {&sides.before, &sides.after}) {
    for (auto& sample : side->front().series[0].samples) sample.status = status::crash;
  }
  const auto comparison = sides.compared();
  CHECK(comparison.answer() == Answer::regression);
  CHECK(start_judgement(comparison, "import", "torch")->ratio == doctest::Approx(2));
  CHECK(comparison.differences ==
        std::vector<Difference>{{{FactScope::calls, "cuModuleLoad"}, {"3"}, {"40"}}});
}

TEST_CASE("a program that was stopped is not faster than one that ran to its end") {
  TwoSides sides{{started_program({})}, {started_program({})}};
  for (auto& sample : sides.before[0].series[0].samples) sample.total_seconds = 60;
  sides.after[0].settings["until"] = "first-kernel";
  const auto comparison = sides.compared();
  CHECK(comparison.answer() == Answer::same);
  CHECK(comparison.differences.at(0).key == until_fact);
}

TEST_CASE("times to different events are not compared") {
  TwoSides sides{{started_program({})}, {started_program({{"torch", 2}})}};
  for (auto& sample : sides.after[0].series[0].samples)
    sample.start.ready_event = ready_event::exit;
  CHECK(start_judgement(sides.compared()) == nullptr);
}

}  // namespace gpulife::testing
