#include "features/trace/tracing.hpp"

#include <doctest/doctest.h>

#include "fake_node.hpp"

namespace gpulife::testing {

TEST_CASE("trace counts every run of the program, and stops at the first that fails") {
  FakeNode node;
  node.script = [&](const Invocation& invocation) {
    CHECK(invocation.profiled);
    return node.invocations.size() == 3 ? Sample{.status = status::crash} : taking(1);
  };
  const auto record = trace_program(node, {{"train"}, 5});
  REQUIRE(record.series.size() == 1);
  CHECK(counted_samples(record.series[0]) == 2);
  CHECK(record.series[0].samples.back().round == 3);
  CHECK_FALSE(record.interrupted);
}

TEST_CASE("a signal ends a trace after the run in which it came") {
  FakeNode node;
  node.script = [](const Invocation&) { return taking(1); };
  node.signal_at = 1.5;
  const auto record = trace_program(node, {{"train"}, 5});
  CHECK(record.series.at(0).samples.size() == 2);
  CHECK(record.interrupted);
}

}  // namespace gpulife::testing
