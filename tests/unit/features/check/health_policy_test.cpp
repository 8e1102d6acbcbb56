#include <doctest/doctest.h>

#include "fake_node.hpp"
#include "features/check/check_view.hpp"
#include "features/check/health_check.hpp"
#include "features/policy/policy_reader.hpp"

namespace gpulife::testing {
namespace {

std::string line_under_policy(FakeNode& node, const std::string& text) {
  const HealthCriteria criteria{
      .policy = parse_policy(text, "site.toml", {"gpu-busy", "gpu-hang", "unfinished"}),
      .node = "n01"};
  return health_line(check_health(node, {}, criteria, 0));
}

}  // namespace

TEST_CASE("check asks the monitors only for a policy that requires a GPU's facts") {
  FakeNode plain(2);
  CHECK(line_under_policy(plain, "gpus = 2\nmax.total = '20s'").starts_with("OK: "));
  CHECK(plain.invocations.size() == 1);

  FakeNode node(2);
  node.monitor_facts = {{0, {{"persistence", "on"}}}, {1, {{"persistence", "off"}}}};
  CHECK(line_under_policy(node, "facts.persistence = 'on'")
            .starts_with("CRITICAL: persistence is off for some GPUs on "));
  CHECK(node.invocations.size() == 2);
}

TEST_CASE("check measures again before it fails a node for a policy's limit") {
  for (const int slow_starts : {1, 2}) {
    FakeNode node;
    node.call_seconds = [&](const Invocation&, Step step, int) {
      return step == Step::context && std::ssize(node.invocations) <= slow_starts ? 2 : 0.001;
    };
    const auto line = line_under_policy(node, "\nmax.setup = '1s'");
    INFO(line);
    CHECK(line.starts_with(slow_starts == 1 ? "OK: " : "CRITICAL: "));
    CHECK(line.ends_with("(site.toml:2: max.setup = \"1s\")") == (slow_starts == 2));
  }
}

TEST_CASE("a policy can fail a warning or mute it") {
  const Facts starts{{"gpus = 2", "WARNING: "},
                     {"fail = 'gpu-busy'", "CRITICAL: "},
                     {"mute = 'gpu-busy'", "OK: "}};
  for (const auto& each : starts) {
    FakeNode node(2);
    node.faults = {{.gpu = 1, .error_class = error_class::busy}};
    CHECK(line_under_policy(node, each.first).starts_with(each.second));
  }
}

TEST_CASE("a policy mutes neither a sick GPU nor an unproven one") {
  FakeNode hung;
  hung.faults = {{.status = status::timeout}};
  CHECK(line_under_policy(hung, "mute = 'gpu-hang'\nfacts.mig = 'off'").starts_with("CRITICAL: "));
  CHECK(hung.invocations.size() == 1);

  FakeNode slow(8);
  slow.call_seconds = [](const Invocation&, Step, int) { return 3; };
  CHECK(line_under_policy(slow, "mute = 'unfinished'").starts_with("WARNING: not finished"));
}

}  // namespace gpulife::testing
