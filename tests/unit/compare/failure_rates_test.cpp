#include <doctest/doctest.h>

#include "features/diff/comparison_text.hpp"
#include "features/fleet/rollout/rollout.hpp"
#include "features/fleet/rollout/rollout_text.hpp"
#include "features/history/history.hpp"
#include "made_up_runs.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

// Of 30 samples every other one fails, until there are so many.
Record failing_at_times(std::size_t failures, const char* how = status::error) {
  auto record = run_record("a", {.noise = 0.005, .samples = 30});
  for (std::size_t i = 0; i < failures; ++i) record.series[0].samples.at(2 * i).status = how;
  return record;
}

// What diff, ab, a history and a rollout each make of the two, which must be one answer.
Answer answer_of_all(Record before, Record after) {
  SummaryStore store;
  Record both{.kind = record_kind::ab, .series = {before.series[0], after.series[0]}};
  both.series[0].side = before.label = "a";
  both.series[1].side = after.label = "b";
  const RecordSummaries sides{store.add(before), store.add(after)};
  const auto answer = compare({sides[0]}, {sides[1]}, {}).answer();
  CHECK(compare_sides(both, paired_criteria(), store).answer() == answer);
  CHECK(compare_fleets({sides[0]}, {sides[1]}, {}).nodes.at(0).answer == answer);
  CHECK(judge_periods(histories_of(sides, {PeriodKind::label}).at(0), {})
            .at(1)
            .step.value_or(SeriesComparison())
            .answer() == answer);
  return answer;
}

}  // namespace

TEST_CASE("one passing error decides nothing, on either side, and is reported") {
  CHECK(answer_of_all(failing_at_times(0), failing_at_times(1)) == Answer::same);
  CHECK(answer_of_all(failing_at_times(1), failing_at_times(0)) == Answer::same);
  TwoSides sides{{failing_at_times(0)}, {failing_at_times(1)}};
  CHECK(
      contains(comparison_headline(sides.compared()).text, "0 samples failed in Old and 1 in New"));
  const auto rollout =
      compare_fleets(sides.store.add_all(sides.before), sides.store.add_all(sides.after), {});
  CHECK(contains(rollout_notes(rollout).at(0), "Some samples failed"));
}

TEST_CASE("failures are compared as rates") {
  CHECK(answer_of_all(failing_at_times(0), failing_at_times(3)) == Answer::inconclusive);
  CHECK(answer_of_all(failing_at_times(1), failing_at_times(12)) == Answer::regression);
  CHECK(answer_of_all(failing_at_times(12), failing_at_times(1)) == Answer::improvement);
  CHECK(answer_of_all(failing_at_times(5), failing_at_times(6)) == Answer::same);
}

TEST_CASE("one crash is never called the same, and one wrong result is a regression") {
  CHECK(answer_of_all(failing_at_times(0), failing_at_times(1, status::crash)) ==
        Answer::inconclusive);
  CHECK(answer_of_all(failing_at_times(0), failing_at_times(1, status::wrong_result)) ==
        Answer::regression);
}

TEST_CASE("a failure that did not pass is a regression, however late it began") {
  auto hung = failing_at_times(0);
  hung.series[0].samples.back().status = status::timeout;
  CHECK(answer_of_all(failing_at_times(1), hung) == Answer::regression);
  CHECK(answer_of_all(failing_at_times(1), run_record("a", {.samples = 28, .failures = 2})) ==
        Answer::regression);
}

TEST_CASE("of several runs, the latest says whether a failure has passed") {
  auto failed = run_record("a", {.samples = 0, .failures = 1});
  failed.started = "2026-01-02T00:00:00Z";
  auto worked = failing_at_times(0);
  worked.started = "2026-01-01T00:00:00Z";
  CHECK(TwoSides{{worked, worked}, {failed, worked, worked}}.compared().answer() ==
        Answer::regression);
  worked.started = "2026-01-03T00:00:00Z";
  CHECK(TwoSides{{worked, worked}, {failed, worked, worked}}.compared().answer() == Answer::same);
}
