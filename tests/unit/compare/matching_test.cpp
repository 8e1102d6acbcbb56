#include <doctest/doctest.h>

#include <algorithm>

#include "compare/summaries/run_facts.hpp"
#include "made_up_runs.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

Record record_under(const Condition& condition, const std::string& node = "a") {
  auto record = run_record(node);
  record.series[0].condition = condition;
  return record;
}

Record record_showing(std::size_t gpus, Facts environment = {}) {
  auto record = run_record("a");
  record.node.environment = std::move(environment);
  record.backends = {
      {.name = "cuda", .platforms = {{.name = "CUDA", .devices = std::vector<Device>(gpus)}}}};
  return record;
}

}  // namespace

TEST_CASE("a fact of several devices lists each of their values once") {
  Record record{.series = {{.devices = {{.uuid = "u0", .facts = {{"a", "1"}, {"b", "2"}}},
                                        {.uuid = "u1", .facts = {{"b", "2"}, {"c", "3"}}},
                                        {.facts = {{"a", "4"}, {"b", "2"}, {"c", "3"}}}}}}};
  const RunFacts facts(record, record.series[0]);
  Strings of_devices;
  for (const auto& each : facts.all()) {
    if (each.scope == FactScope::device)
      of_devices.push_back(std::string(each.name).append("=").append(each.value));
  }
  CHECK(of_devices == Strings{"UUID=u0, u1", "a=1, 4", "b=2", "c=3"});
}

TEST_CASE("conditions that read alike are still told apart") {
  // Both sizes are shown as "8 MiB".
  TwoSides sides{{record_under({.buffer_bytes = 8 << 20})},
                 {record_under({.buffer_bytes = (8 << 20) + 1})}};
  CHECK_FALSE(sides.compared().series.at(0).match.same_work);
}

TEST_CASE(
    "another driver, variable or version of the source is the same series, and a difference") {
  TwoSides sides{
      {record_under({.source = "k.cu", .source_fingerprint = "1"})},
      {record_under({.source = "k.cu", .source_fingerprint = "2", .environment = {{"X", "1"}}})}};
  sides.after[0].series[0].driver = "560.2";
  const auto comparison = sides.compared();
  CHECK(comparison.series.at(0).match.exact);
  CHECK(comparison.differences ==
        std::vector<Difference>{{driver_fact, {"550.1"}, {"560.2"}},
                                {{FactScope::run, "source_fingerprint"}, {"1"}, {"2"}},
                                {{FactScope::variable, "X"}, {""}, {"1"}}});
}

TEST_CASE("cold builds are never set against cached ones, even across machines") {
  CHECK(TwoSides{{record_under({.cache = "cold"})}, {record_under({}, "b")}}
            .compared()
            .series.empty());
}

TEST_CASE("a table's row meets the series whose condition it spells out") {
  auto row = record_under({.described = "4 processes at once, no hiding"});
  row.kind = record_kind::table;
  TwoSides sides{{row}, {record_under({}), record_under({.processes = 4, .hide = false})}};
  const auto comparison = sides.compared();
  REQUIRE(comparison.series.size() == 1);
  CHECK(comparison.series[0].kind().condition.processes == 4);
}

TEST_CASE("a node's runs are pooled, but not two series of one record, nor a check with runs") {
  auto twice = run_record("a");
  twice.series.push_back(twice.series[0]);
  auto check = run_record("a", {{{Step::context, 5}}});
  check.kind = record_kind::check;
  TwoSides sides{{twice, twice, twice}, {twice, check}};
  const auto comparison = sides.compared();
  REQUIRE(comparison.series.size() == 2);
  CHECK(comparison.series[1].match.old_runs.size() == 3);
  CHECK(comparison.series[0].match.new_runs.size() == 1);
  CHECK(comparison.left_out == 1);
}

TEST_CASE("a driver that never started stands for all its backend's series") {
  auto sweep = run_record("a");
  sweep.series.push_back(sweep.series[0]);
  sweep.series[1].gpus = 2;
  const Record broken{.node = {"a"},
                      .series = {{.backend = "cuda", .samples = {{.status = status::error}}}}};
  TwoSides sides{{sweep}, {broken}};
  CHECK(std::ranges::count(sides.compared().series, FailureChange::now_fails,
                           &SeriesComparison::failure_change) == 2);
}

TEST_CASE("a GPU that has gone is a regression, unless the job was given others") {
  CHECK(TwoSides{{record_showing(8)}, {record_showing(7)}}.compared().answer() ==
        Answer::regression);
  const auto narrowed = record_showing(1, {{"CUDA_VISIBLE_DEVICES", "3"}});
  CHECK(TwoSides{{record_showing(8)}, {narrowed}}.compared().answer() == Answer::same);
}
