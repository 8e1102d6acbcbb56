#include "features/diff/advice.hpp"

#include <doctest/doctest.h>

#include "features/diff/change_view.hpp"
#include "made_up_runs.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

Judgement row_of(double seconds, double ratio, double error) {
  return judge({{Step::context, seconds, seconds * ratio, {std::log(ratio), error, 30}}}, {})[0];
}

std::string advice_on_total(RecordKind kind, const RunRecipe& recipe,
                            const Criteria& criteria = {}) {
  auto record = run_record("a", recipe);
  record.kind = kind;
  TwoSides sides{{record}, {record}};
  const auto series = sides.compared(criteria).series.at(0);
  return advice_for(*judgement_of(series.judgements, Column::total), series, criteria);
}

}  // namespace

TEST_CASE("a row's verdict agrees with its ratio") {
  CHECK(verdict_text(row_of(0.1, 1.02, 0.01)) == "same");
  CHECK(verdict_text(row_of(0.0001, 0.57, 0.01)) == "too small to matter");
  CHECK(verdict_text(row_of(0.1, 1.02, 0.1)) == "up to 21% slower");
  CHECK(verdict_text(row_of(0.1, 0.85, 0.1)) == "not slower");
  CHECK(verdict_text(row_of(0.1, 4, 4)) == "too noisy to tell");
  CHECK(interval_text(row_of(0.1, 4, 4)) == "-");
}

TEST_CASE("a bound is rounded up") { CHECK(bound_text(0.01401) == "15.0 ms"); }

TEST_CASE("advice names only what would help with records of that kind") {
  CHECK(contains(advice_on_total(record_kind::run, {.samples = 1}),
                 "measure both sides with --runs"));
  CHECK(contains(advice_on_total(record_kind::trace, {.samples = 1}), "trace both sides"));
  CHECK_FALSE(contains(advice_on_total(record_kind::table, {.samples = 1}), "--runs"));
  CHECK_FALSE(contains(advice_on_total(record_kind::check, {.samples = 2}), "--runs"));
  CHECK(contains(advice_on_total(record_kind::run, {.samples = 3}), "--runs 10 on both sides"));
  CHECK(contains(advice_on_total(record_kind::run, {.samples = 99}, {.threshold = 0.01}),
                 "more samples will not help"));
}
