#include <doctest/doctest.h>

#include "features/fleet/fleet.hpp"
#include "made_up_runs.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

// The node "odd", and its peers, whose context takes up to `spread` times the usual time.
Records fleet_around(const Record& odd, unsigned peers, double spread = 1) {
  Records records{odd};
  for (unsigned i = 0; i < peers; ++i) {
    const double factor = std::pow(spread, static_cast<double>(i) / peers);
    records.push_back(
        run_record("n" + std::to_string(i), {.factors = {{Step::context, factor}}, .seed = i + 2}));
  }
  return records;
}

Strings slow_among(const Records& records) {
  SummaryStore store;
  return survey_fleet(store.add_all(records), {}, {}).slow.nodes;
}

}  // namespace

TEST_CASE("a slow node must pass the ratio, the least time and its own noise") {
  for (const unsigned peers : {1U, 12U}) {
    const auto is_slow = [&](const RunRecipe& recipe) {
      return slow_among(fleet_around(run_record("odd", recipe), peers)) == Strings{"odd"};
    };
    CHECK(is_slow({{{Step::context, 1.7}}}));
    CHECK_FALSE(is_slow({{{Step::context, 1.4}}}));
    CHECK_FALSE(is_slow({{{Step::build, 50}}}));
    CHECK_FALSE(is_slow({{{Step::context, 1.7}}, 0, 1}));
    CHECK(is_slow({{{Step::context, 2.5}}, 0, 1}));
  }
}

TEST_CASE("where peers differ much, a node must differ more") {
  const auto odd = run_record("odd", {{{Step::context, 3}}});
  CHECK(slow_among(fleet_around(odd, 12, 1.1)) == Strings{"odd"});
  CHECK(slow_among(fleet_around(odd, 12, 2.5)).empty());
}

TEST_CASE("a node is not compared with nodes of another model") {
  auto odd = run_record("odd", {{{Step::context, 9}}});
  odd.series[0].devices[0].name = "K80";
  SummaryStore store;
  const auto records = fleet_around(odd, 3);
  const auto fleet = survey_fleet(store.add_all(records), {}, {});
  CHECK(fleet.slow.nodes.empty());
  CHECK(fleet.without_peer == Strings{"odd"});
}

TEST_CASE("a setting sets a slow node apart, and a fact that only names its device does not") {
  auto records = fleet_around(run_record("odd", {{{Step::discovery, 5}}}), 4);
  for (auto& record : records)
    record.series[0].devices[0].facts = {{"persistence", "on"}, {"nvml_index", "0"}};
  records[0].series[0].devices[0].facts = {{"persistence", "off"}, {"nvml_index", "3"}};
  SummaryStore store;
  const auto fleet = survey_fleet(store.add_all(records), {}, {});
  CHECK(fleet.groups.at(0).slow.at(0).judgement.measure == Measure(Step::discovery));
  REQUIRE(fleet.slow.differences.size() == 1);
  CHECK(fleet.slow.differences[0].key == FactKey{FactScope::device, "persistence"});
}
