#include <doctest/doctest.h>

#include "features/fleet/fleet.hpp"
#include "features/fleet/fleet_text.hpp"
#include "made_up_runs.hpp"
#include "record/record_time.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

// Nodes n0, n1 and so on, measured on 2026-06-30.
Records like_nodes(unsigned count) {
  Records records;
  for (unsigned i = 0; i < count; ++i) {
    records.push_back(run_record("n" + std::to_string(i), {.seed = i + 1}));
    records.back().started = "2026-06-30T03:00:00Z";
  }
  return records;
}

void move_by_days(Record& record, double days) {
  set_start_time(record, start_time(record) + days * day_seconds);
}

// Gives the record four GPUs, which take these times in context.
void set_context_times(Record& record, const Values& seconds) {
  auto& series = record.series[0];
  series.gpus = 4;
  series.devices.clear();
  for (int i = 0; i < 4; ++i)
    series.devices.push_back({.index = i, .name = "H100", .pci = "bus" + std::to_string(i)});
  for (auto& sample : series.samples) {
    sample.worker.device_seconds[Step::context] = seconds;
    sample.seconds[Step::context] = 4 * mean(seconds);
  }
}

Strings entries_of(const Troubles& troubles, std::size_t nodes = 100) {
  Strings texts;
  for (const auto& item : trouble_list(troubles, nodes, {}).items) texts.push_back(item.text);
  return texts;
}

}  // namespace

TEST_CASE("a driver is stray among the nodes of its model, and only if it is rare there") {
  auto records = like_nodes(12);
  for (std::size_t i = 8; i < 12; ++i) {
    records[i].series[0].devices[0].name = "K80";
    records[i].series[0].driver = "470.1";
  }
  SummaryStore store;
  const auto contents = [&] { return survey_fleet(store.add_all(records), {}, {}).contents; };
  CHECK(contents().strays.empty());
  CHECK(contents_lines(contents()) == Strings{"Records from 2026-06-30",
                                              "Driver 550.1 (8 nodes): n[0-7]",
                                              "Driver 470.1 (4 nodes): n[8-11]"});
  records[2].series[0].driver = records[3].series[0].driver = "470.1";
  CHECK(entries_of(contents_troubles(contents())) ==
        Strings{"n[2-3]: stray driver 470.1, where 6 peers have 550.1. Check which of the "
                "two should be there."});
  records[4].series[0].driver = "470.1";
  CHECK(contents().strays.empty());
}

TEST_CASE("only a node's latest record tells its driver") {
  auto records = like_nodes(4);
  records.push_back(records[0]);
  records.back().series[0].driver = "535.1";
  move_by_days(records.back(), -70);
  SummaryStore store;
  const auto fleet = survey_fleet(store.add_all(records), {}, {});
  CHECK(fleet_headline(fleet).text == "4 nodes: no outlier.");
  CHECK(contents_lines(fleet.contents) ==
        Strings{"Records from 2026-04-21 to 2026-06-30", "Driver 550.1 (4 nodes): n[0-3]"});
}

TEST_CASE("a record is stale by the dates of the others, whatever one wrong clock says") {
  auto records = like_nodes(8);
  move_by_days(records[1], -7);
  move_by_days(records[2], -175);
  records[3].started = "2999-01-01T00:00:00Z";
  records[2].series[0].driver = "535.1";
  records[4].started.clear();
  SummaryStore store;
  const auto fleet = survey_fleet(store.add_all(records), {}, {});
  CHECK(fleet_headline(fleet).text == "8 nodes: no outlier, 1 stale.");
  const auto entries = entries_of(fleet_troubles(fleet));
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].starts_with("n3: records dated in the future, up to 2999-01-01. Check the"));
  CHECK(entries[1].starts_with("n2: stale, last measured 2026-01-06, 25 weeks before the others."));
}

TEST_CASE("a slow node's slow GPU is named, but not a first GPU that is slow on every node") {
  auto records = like_nodes(6);
  for (auto& record : records) set_context_times(record, {0.3, 0.1, 0.1, 0.1});
  set_context_times(records[1], {0.3, 0.1, 1.6, 0.1});
  set_context_times(records[2], {0.7, 0.5, 0.5, 0.5});
  SummaryStore store;
  const auto fleet = survey_fleet(store.add_all(records), {}, {});
  CHECK(fleet.slow.nodes == Strings{"n1", "n2"});
  const auto entries = entries_of(fleet_troubles(fleet));
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].starts_with("n2: slow in context"));
  CHECK(!contains(entries[0], "GPU"));
  CHECK(contains(entries[1], "; GPU 2 (bus2) takes 1.60 s in context, the other GPUs 100 ms."));
}

TEST_CASE("each bad node has one entry, the worst first, which it shares with nodes like it") {
  using enum TroubleKind;
  const Troubles troubles{
      {"n1", stale, "old", "Measure."},       {"n2", slow, "2 s", "Mend.", "", 0, 2},
      {"n3", slow, "3 s", "Mend.", "", 0, 3}, {"n4", slow, "9 s", "Mend.", "", 1, 9},
      {"n5", stale, "old", "Measure."},       {"n5", hung, "GPU 2 hung", ask_doctor_there}};
  CHECK(entries_of(troubles) ==
        Strings{"n5: GPU 2 hung; old. Drain it, and run 'gpulife doctor' there.", "n4: 9 s. Mend.",
                "n[2-3] (times of n3): 3 s. Mend.", "n1: old. Measure."});
}

TEST_CASE("nobody is told to drain most of a fleet") {
  const Troubles troubles{{"n1", TroubleKind::hung, "hung", ask_doctor_there},
                          {"n2", TroubleKind::hung, "hung", ask_doctor_there}};
  CHECK(contains(entries_of(troubles, 4).at(0), "Drain them"));
  CHECK(entries_of(troubles, 3) == Strings{"n[1-2]: hung. Run 'gpulife doctor' there."});
}

TEST_CASE("a fact's fix is given only for a step that the fact can slow") {
  const FactKey persistence{FactScope::device, "persistence"};
  CHECK(contains(fix_for(persistence, "off", Step::discovery), "persistence mode on"));
  CHECK(!fix_for(persistence, "off", Column::cleanup).empty());
  CHECK(fix_for(persistence, "off", Column::compilation).empty());
  CHECK(fix_for(persistence, "on", Step::discovery).empty());
}
