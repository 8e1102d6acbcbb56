#include "features/history/trends.hpp"

#include <doctest/doctest.h>

#include <functional>

#include "features/history/trend_text.hpp"
#include "made_up_runs.hpp"
#include "record/record_time.hpp"
#include "support/error.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

// These made-up records have no first build, and each answer says so.
std::string without_caveat(std::string headline) {
  return replace_all(std::move(headline), " The first build was not compared with the baseline.",
                     "");
}

constexpr double first_tuesday = 1767668400;  // 2026-01-06T03:00:00Z

// Weekly records of made-up nodes, and what `show --by week` finds in them.
class Weeks {
 public:
  using Factor = std::function<double(int week)>;

  // `factor` is that of context; where it is 0 there is no record.
  Weeks& add(const std::string& node, int weeks, const Factor& factor) {
    for (int week = 0; week < weeks; ++week) {
      if (factor(week) == 0) continue;
      const auto seed = static_cast<unsigned>(records.size()) + 1;
      records.push_back(run_record(node, {{{Step::context, factor(week)}}, 0.02, 7, 0, seed}));
      set_start_time(records.back(), first_tuesday + 7 * day_seconds * week);
    }
    return *this;
  }

  Weeks& add_peers(int count, int weeks, const Factor& factor) {
    for (int i = 0; i < count; ++i) add("n" + std::to_string(++peers_), weeks, factor);
    return *this;
  }

  void set_driver_from(int week, const std::string& driver) {
    for (auto& record : records) {
      if (start_time(record) >= first_tuesday + 7 * day_seconds * week)
        record.series[0].driver = driver;
    }
  }

  Trends found(const std::string& baseline = "") {
    return survey_trends(store_.add_all(records), {PeriodKind::week, baseline}, {});
  }
  Trends by_driver() {
    return survey_trends(store_.add_all(records), {PeriodKind::driver, ""}, {});
  }
  std::string headline(const std::string& baseline = "") {
    return without_caveat(trend_headline(found(baseline)).text);
  }

  Records records;

 private:
  SummaryStore store_;
  int peers_ = 0;
};

double flat(int /*week*/) { return 1; }

Weeks::Factor creep_after(int last_flat) {
  return [=](int week) { return std::pow(1.04, std::max(0, week - last_flat)); };
}

Weeks::Factor jump_in(int first, double factor, int end = 1000) {
  return [=](int week) { return week >= first && week < end ? factor : 1; };
}

}  // namespace

TEST_CASE("by driver, a creep or a later jump is not put down to the update") {
  for (const auto& [factor, apart] :
       {std::pair(creep_after(0), true), std::pair(jump_in(12, 1.6), true),
        std::pair(jump_in(10, 1.6), false)}) {
    for (const int nodes : {1, 8}) {
      Weeks weeks;
      weeks.add_peers(nodes, 20, factor).set_driver_from(10, "560.2");
      const auto trends = weeks.by_driver();
      const auto sentence = trend_sentence(trends, *trends.changes().at(0));
      CHECK(contains(sentence, "did not begin with the update to driver 560.2") == apart);
    }
  }
}

TEST_CASE("a creep that no step shows is found, with its start and what changed then") {
  Weeks weeks;
  weeks.add("a", 16, creep_after(7)).set_driver_from(8, "560.2");
  weeks.set_driver_from(14, "570.3");
  for (auto& record : weeks.records) record.node.facts["os_kernel"] = record.started;
  const auto trends = weeks.found();
  for (const auto& change : judge_periods(trends.histories.at(0), {}))
    CHECK((!change.step || change.step->answer() != Answer::regression));
  REQUIRE(trends.changes().size() == 1);
  const auto& creep = *trends.changes()[0];
  CHECK(creep.judgement.verdict == Verdict::slower);
  CHECK(creep.began == "2026-03-02");
  CHECK_FALSE(creep.sudden);
  CHECK(cause_sentences(trends, creep) == "Also changed about then: driver 550.1 to 560.2.");
}

TEST_CASE("a chosen baseline accepts what came before it") {
  Weeks weeks;
  weeks.add("a", 6, jump_in(2, 2));
  CHECK(weeks.headline().starts_with("Since the week of 2026-01-19, context takes "));
  CHECK(weeks.headline("2026-01-25") == "No change was found since the baseline.");
  CHECK(weeks.headline("2026-02-09").starts_with("There is nothing to compare"));
  CHECK_THROWS_AS(weeks.found("2026-02-16"), InputError);
  CHECK_THROWS_AS(weeks.found("before"), InputError);
}

TEST_CASE("a slowdown that went away is told as such, and one that undid a gain still counts") {
  Weeks passing;
  CHECK(passing.add("a", 6, jump_in(2, 2, 4)).headline().ends_with("prove no slowdown."));
  for (const int peers : {0, 9}) {
    Weeks undone;
    const auto trends = undone.add("a", 6, jump_in(2, 0.5, 5)).add_peers(peers, 6, flat).found();
    REQUIRE(trends.changes().size() == 1);
    CHECK(trends.changes()[0]->lasts);
    CHECK(trends.changes()[0]->began == "2026-02-09");
  }
}

TEST_CASE("a node that has always wandered from week to week raises no alarm by that") {
  std::mt19937 chance(3);
  std::normal_distribution<double> normal;
  Values factors(20);
  for (double& factor : factors) factor = std::exp(0.08 * normal(chance));
  Weeks weeks;
  weeks.add("a", 20, [&](int week) { return factors.at(static_cast<std::size_t>(week)); });
  CHECK(weeks.found().changes().empty());
}

TEST_CASE("a slowdown in single samples is not called no change") {
  Weeks weeks;
  for (auto& record : weeks.add("a", 3, jump_in(2, 3)).records) record.series[0].samples.resize(1);
  CHECK(weeks.headline().starts_with("No verdict: since the week of 2026-01-05, Total takes "));
}

TEST_CASE("a driver that no longer starts, and a lost GPU, are a history's answer") {
  Weeks dead;
  auto& series = dead.add("a", 3, flat).records.back().series[0];
  series = {.backend = "cuda", .samples = {{.status = std::string(status::timeout)}}};
  CHECK(dead.headline().starts_with("In the week of 2026-01-19, a fails: CUDA: hung"));

  Weeks fewer;
  std::size_t gpus = 5;
  for (auto& record : fewer.add("a", 2, flat).records) {
    record.backends = {{.name = "cuda", .platforms = {{.name = "CUDA"}}}};
    record.backends[0].platforms[0].devices.resize(--gpus);
  }
  CHECK(contains(fewer.headline(), "the driver now shows 3 devices instead of 4"));
}

TEST_CASE("nodes that follow their group are not named, and one that leaves it is") {
  Weeks weeks;
  weeks.add_peers(9, 10, jump_in(4, 1.5));
  weeks.add("odd", 10, [](int week) { return jump_in(4, 1.5)(week) * jump_in(7, 2)(week); });
  weeks.set_driver_from(4, "560.2");
  const auto trends = weeks.found();
  CHECK(without_caveat(trend_headline(trends).text) ==
        "10 nodes, 10 weeks: H100 got slower; 1 node did not follow its peers. "
        "By the latest records: 1 slow.");
  const auto& group = *like_changes(trends, TrendScope::group, true).at(0).at(0);
  CHECK(group.began == "2026-02-02");
  CHECK(group.facts.at(0).change.difference.new_values == Strings{"560.2"});
  const auto& node = *like_changes(trends, TrendScope::node_in_group, true).at(0).at(0);
  CHECK(node.nodes() == Strings{"odd"});
  CHECK(node.began == "2026-02-23");
  CHECK(node.judgement.ratio == doctest::Approx(2).epsilon(0.05));
  CHECK(node.own_old_seconds() == doctest::Approx(0.12).epsilon(0.05));
  CHECK(node.facts.empty());
}

TEST_CASE("a node that kept its time while its peers got slower is not said to have changed") {
  Weeks weeks;
  weeks.add_peers(9, 10, jump_in(4, 2));
  weeks.add("kept", 10, jump_in(4, 1));
  const auto trends = weeks.found();
  const auto text = trouble_list(trend_troubles(trends), 10, {}).items.at(0).text;
  CHECK(text.starts_with("kept: since the week of 2026-02-02, its peers got slower in context"));
  CHECK(contains(text, "as at the baseline"));
  CHECK(!contains(text, "went from"));
}

TEST_CASE("a creep of all peers is found, whether they are few or many") {
  Weeks few;
  CHECK(few.add_peers(3, 8, creep_after(0)).headline() == "3 nodes, 8 weeks: 3 nodes got slower.");
  Weeks many;
  CHECK(many.add_peers(8, 8, creep_after(0)).headline() == "8 nodes, 8 weeks: H100 got slower.");
}

TEST_CASE("slow nodes that join, and quick ones that retire, are no trend") {
  Weeks weeks;
  weeks.add_peers(8, 8, flat).add_peers(4, 3, flat);
  weeks.add_peers(12, 8, [](int week) { return week < 4 ? 0 : 1.4; });
  CHECK(weeks.found().changes().empty());
}

TEST_CASE("a week in which only the sick nodes were measured is not the trend") {
  Weeks weeks;
  const auto trends = weeks.add_peers(9, 4, flat).add_peers(3, 5, jump_in(4, 2)).found();
  const auto sets = like_changes(trends, TrendScope::node_in_group, true);
  REQUIRE(sets.size() == 1);
  CHECK(nodes_of(sets[0]) == Strings{"n10", "n11", "n12"});
  CHECK(trends.changes().size() == 3);
}

TEST_CASE("where half of the peers moved, those are the ones that left the trend") {
  for (const double factor : {0.5, 2.0}) {
    Weeks weeks;
    const auto trends = weeks.add_peers(8, 4, jump_in(2, factor)).add_peers(8, 4, flat).found();
    const auto sets = like_changes(trends, TrendScope::node_in_group, true);
    REQUIRE(sets.size() == 1);
    CHECK(nodes_of(sets[0]).at(0) == "n1");
    CHECK(trends.changes().size() == 8);
  }
}

TEST_CASE("a group's slowdown that went away is listed, but is not its trend") {
  Weeks weeks;
  const auto trends = weeks.add_peers(8, 6, jump_in(2, 2, 4)).found();
  CHECK(contains(trend_headline(trends).text, "no change in time was found since the baseline"));
  CHECK(like_changes(trends, TrendScope::group, false).at(0).at(0)->began == "2026-01-19");
}
