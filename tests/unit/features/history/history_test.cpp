#include "features/history/history.hpp"

#include <doctest/doctest.h>

#include "made_up_runs.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

Record with_driver(const std::string& driver, const RunRecipe& recipe = {},
                   const std::string& node = "a") {
  auto record = run_record(node, recipe);
  record.series[0].driver = driver;
  record.series[0].devices[0].name += " as spelled by " + driver;
  return record;
}

}  // namespace

TEST_CASE("versions are ordered by number, and each is judged against the last that has times") {
  const Records records{with_driver("535.10", {{{Step::context, 2}}}), with_driver("99.1"),
                        with_driver("535.9", {.samples = 0, .failures = 1})};
  SummaryStore store;
  const auto histories = histories_of(store.add_all(records), {PeriodKind::driver});
  REQUIRE(histories.size() == 1);
  const auto& history = histories[0].periods;
  const auto changes = judge_periods(histories[0], {});
  CHECK(history.at(0).name == "99.1");
  CHECK(changes.at(1).step.value_or(SeriesComparison()).failure_change == FailureChange::now_fails);
  const auto last = changes.at(2).step.value_or(SeriesComparison());
  CHECK(last.match.old_runs == history[0].runs);
  CHECK(last.answer() == Answer::regression);
}

TEST_CASE("a step of a history is judged as diff judges it, whatever other nodes there are") {
  TwoSides sides{{with_driver("1")}, {with_driver("2", {{{Step::context, 1.2}}, 0.05})}};
  Records records{sides.before[0], sides.after[0]};
  for (const char* node : {"b", "c"}) {
    for (const char* driver : {"1", "2"}) records.push_back(with_driver(driver, {}, node));
  }
  const auto step =
      judge_periods(histories_of(sides.store.add_all(records), {PeriodKind::driver}).at(0), {})
          .at(1)
          .step;
  CHECK(
      judgement_of(step.value_or(SeriesComparison()).judgements, Step::context)->adjusted_p_value ==
      judgement_of(sides.compared().series.at(0).judgements, Step::context)->adjusted_p_value);
}

TEST_CASE("checks and other conditions have histories of their own") {
  Records records(3, with_driver("1"));
  records[1].kind = record_kind::check;
  records[2].series[0].condition.cache = "cold";
  SummaryStore store;
  CHECK(histories_of(store.add_all(records), {PeriodKind::label}).size() == 3);
}

TEST_CASE("a week runs from Monday to Sunday in UTC, also across a new year") {
  Records records(4, with_driver("1"));
  records[0].started = "2025-12-28T23:59:59Z";
  records[1].started = "2025-12-29T00:00:00Z";
  records[2].started = "2026-01-04T23:59:59Z";
  SummaryStore store;
  const auto periods = histories_of(store.add_all(records), {PeriodKind::week}).at(0).periods;
  REQUIRE(periods.size() == 3);
  CHECK(periods[0].name == "(no week)");
  CHECK(periods[1].name == "2025-12-22");
  CHECK(periods[2].name == "2025-12-29");
  CHECK(periods[2].runs.size() == 2);
}

TEST_CASE("a series without times in the baseline takes its next period, and never an earlier") {
  const Records records{with_driver("1"), with_driver("2", {.samples = 0, .failures = 1}),
                        with_driver("3"), with_driver("1", {}, "b")};
  SummaryStore store;
  const auto histories = histories_of(store.add_all(records), {PeriodKind::driver, "2"});
  CHECK(histories.at(0).baseline_period == 2);
  CHECK_FALSE(histories.at(1).baseline_period);
}
