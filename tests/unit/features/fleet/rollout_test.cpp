#include "features/fleet/rollout/rollout.hpp"

#include <doctest/doctest.h>

#include "features/fleet/rollout/rollout_text.hpp"
#include "made_up_runs.hpp"
#include "record/streams/record_loader.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

Rollout rolled_out(TwoSides& sides) {
  return compare_fleets(sides.store.add_all(sides.before), sides.store.add_all(sides.after), {});
}

void add_nodes(TwoSides& sides, unsigned count, RunRecipe change = {}) {
  for (unsigned i = 0; i < count; ++i) {
    const auto name = "n" + std::to_string(100 + sides.before.size());
    change.seed = 500 + static_cast<unsigned>(sides.before.size());
    sides.before.push_back(run_record(name, {.noise = change.noise, .seed = change.seed + 500}));
    sides.after.push_back(run_record(name, change));
  }
}

}  // namespace

TEST_CASE("real runs get the same answers as one node and as one of two") {
  auto records = load_all({GPULIFE_SOURCE "/data/records/h100-unchanged"}).records;
  REQUIRE(records.size() == 25);
  SummaryStore store;
  const auto as_a = store.add_all(records);
  auto renamed = records;
  for (auto& record : renamed) record.node.name = "z";
  const auto as_z = store.add_all(renamed);
  for (std::size_t i = 0; i < as_a.size(); ++i) {
    for (std::size_t j = i + 1; j < as_a.size(); ++j) {
      const auto alone = compare({as_a[i]}, {as_a[j]}, {}).answer();
      const auto rollout = compare_fleets({as_a[i], as_z[i]}, {as_a[j], as_z[j]}, {});
      CHECK(rollout.nodes_with(alone).size() == 2);
    }
  }
}

TEST_CASE("all runs of a node count in a rollout, as they do in a diff of that node") {
  TwoSides sides;
  for (const double drift : {0.7, 1.0, 1.4}) {
    sides.before.push_back(run_record("a", {{{Step::context, 1 / drift}}}));
    sides.after.push_back(run_record("a", {{{Step::context, drift}}}));
  }
  REQUIRE(sides.compared().answer() == Answer::inconclusive);
  add_nodes(sides, 1);
  CHECK(rolled_out(sides).nodes_with(Answer::inconclusive) == Strings{"a"});
}

TEST_CASE("a node's verdict depends on the others only where the report says so") {
  TwoSides sides;
  add_nodes(sides, 1, {{{Step::context, 1.3}}, 0.06});
  const auto alone = *judgement_of(sides.compared().series.at(0).judgements, Step::context);
  add_nodes(sides, fewest_to_show_scatter - 2);
  const auto among_few = rolled_out(sides);
  CHECK(among_few.changes().at(0)->judgement.adjusted_p_value == alone.adjusted_p_value);
  CHECK(rollout_notes(among_few).empty());
  add_nodes(sides, 1);
  const auto among_many = rolled_out(sides);
  CHECK(among_many.nodes[0].judged_by_peers);
  CHECK(contains(rollout_notes(among_many).at(0), "Noise is estimated from the peers"));
}

TEST_CASE("a change that no node proves alone is proved across them") {
  TwoSides sides;
  add_nodes(sides, 20, {{{Step::release, 1.25}}, 0.15});
  const auto rollout = rolled_out(sides);
  CHECK(rollout.nodes_with(Answer::regression).size() < 3);
  CHECK(judgement_of(rollout.groups.at(0).judgements, Column::cleanup)->verdict == Verdict::slower);
  CHECK(rollout.answer() == Answer::regression);
}

TEST_CASE("a rollout lists changed settings, and not what names a node or differs by a page") {
  TwoSides sides;
  add_nodes(sides, 2);
  for (auto& record : sides.before) {
    record.node.facts = {{"memory_bytes", "549755813888"}, {"os_kernel", "6.1"}};
    record.series[0].devices[0].uuid = "GPU-1";
  }
  for (auto& record : sides.after) {
    record.node.facts = {{"memory_bytes", "549755817984"}, {"os_kernel", "6.8"}};
    record.series[0].devices[0].uuid = "GPU-2";
  }
  const auto facts = rolled_out(sides).facts;
  REQUIRE(facts.size() == 1);
  CHECK(facts[0].difference.key.name == "os_kernel");
  CHECK(facts[0].nodes == Strings{"n100", "n101"});
}

TEST_CASE("each GPU model has its verdict, and one that kept its driver was not tried") {
  TwoSides sides;
  add_nodes(sides, 3, {{{Step::context, 2}}});
  add_nodes(sides, 7);
  for (std::size_t i = 0; i < 10; ++i) {
    const auto* model = i < 4 ? "H100" : (i < 7 ? "A100" : "K80");
    sides.before[i].series[0].devices[0].name = sides.after[i].series[0].devices[0].name = model;
    if (i != 3 && i < 7) sides.after[i].series[0].driver = "560.2";
  }
  const auto rollout = rolled_out(sides);
  REQUIRE(rollout.models.size() == 3);
  CHECK(model_sentence(rollout, rollout.models[0])
            .starts_with("H100: regression. 3 of 3 nodes are worse; across 3 nodes, context"));
  CHECK(rollout.models[1].answer == Answer::same);
  CHECK(model_sentence(rollout, rollout.models[2]) ==
        "K80: not tried. 3 nodes did not change driver.");
  CHECK(rollout.kept_driver() == Strings{"n103", "n107", "n108", "n109"});
  CHECK(contains(rollout_headline(rollout).text, "4 nodes did not change driver. Not tried: K80."));
}

TEST_CASE("where no node changed its driver, all were tried") {
  TwoSides sides;
  add_nodes(sides, 3);
  const auto rollout = rolled_out(sides);
  CHECK(rollout.kept_driver().empty());
  CHECK(rollout.models.at(0).tried.size() == 3);
}

TEST_CASE("nodes that kept their driver do not vouch for the new one") {
  TwoSides sides;
  add_nodes(sides, 40);
  add_nodes(sides, 10, {{{Step::release, 1.3}}, 0.15});
  for (std::size_t i = 40; i < 50; ++i) sides.after[i].series[0].driver = "560.2";
  const auto rollout = rolled_out(sides);
  CHECK(rollout.answer() == Answer::regression);
  CHECK(contains(rollout_headline(rollout).text, "across 10 nodes, Cleanup takes"));
}

TEST_CASE("a hung node leads a rollout's list, before another failure") {
  TwoSides sides;
  add_nodes(sides, 2, {.samples = 0, .failures = 1});
  add_nodes(sides, 3, {{{Step::context, 2}}});
  sides.after[1].series[0].samples[0].status = status::timeout;
  const auto rollout = rolled_out(sides);
  CHECK(contains(rollout_headline(rollout).text, " fail now."));
  const auto list = trouble_list(rollout_troubles(rollout), rollout.nodes.size(), {});
  CHECK(list.items.at(0).text.starts_with("n101: "));
  CHECK(contains(list.items.at(0).text, "hung"));
}
