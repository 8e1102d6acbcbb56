#include "features/diff/ab.hpp"

#include <doctest/doctest.h>

#include "compare/comparison.hpp"
#include "fake_node.hpp"

namespace gpulife::testing {

TEST_CASE("ab samples each side in its own environment, and stops once the answer is clear") {
  FakeNode node;
  node.call_seconds = [&](const Invocation& invocation, Step step, int) {
    const double noise = static_cast<double>(node.random() % 100) * 1e-6;
    return noise + (step == Step::context && invocation.environment.contains("SLOW") ? 0.2 : 0.1);
  };
  const auto record = measure_ab(node, {.b = {{"SLOW", "1"}}, .criteria = paired_criteria()});
  REQUIRE(record.series.size() == 2);
  CHECK(record.series[1].paired_with == 0);
  for (const auto& series : record.series) {
    CHECK(series.stopped == stop_reason::clear);
    CHECK(counted_samples(series) == 8);
  }
  const auto judged = judge_pairs(record.series[0], record.series[1], paired_criteria());
  CHECK(judgement_of(judged, Step::context)->verdict == Verdict::slower);
}

TEST_CASE("a side whose partner fails gets one sample, to show that it works") {
  FakeNode node;
  node.script = [](const Invocation& invocation) {
    return invocation.environment.contains("BAD") ? Sample{.status = status::crash} : taking(0.1);
  };
  const auto record = measure_ab(node, {.b = {{"BAD", "1"}}, .criteria = paired_criteria()});
  CHECK(record.series.at(0).stopped == stop_reason::unpaired);
  CHECK(counted_samples(record.series[0]) == 1);
  CHECK(record.series.at(1).stopped == stop_reason::failure);
}

}  // namespace gpulife::testing
