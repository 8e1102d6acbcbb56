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
  CHECK(state_lines(contents_states(contents())) ==
        Strings{"Stray driver: n[2-3] (470.1, where 6 nodes with H100 have 550.1)"});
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
  CHECK(state_lines(fleet_states(fleet)) ==
        Strings{"Dated in the future: n3 (up to 2999-01-01). Correct the clock, and delete those "
                "records.",
                "Stale: n2 (last measured 2026-01-06, 25 weeks before the others)"});
}

TEST_CASE("a slow node's slow GPU is named, but not a first GPU that is slow on every node") {
  auto records = like_nodes(6);
  for (auto& record : records) set_context_times(record, {0.3, 0.1, 0.1, 0.1});
  set_context_times(records[1], {0.3, 0.1, 1.6, 0.1});
  set_context_times(records[2], {0.7, 0.5, 0.5, 0.5});
  SummaryStore store;
  const auto fleet = survey_fleet(store.add_all(records), {}, {});
  CHECK(fleet.slow.nodes == Strings{"n1", "n2"});
  const auto sentences = slow_device_sentences(fleet);
  REQUIRE(sentences.size() == 1);
  CHECK(sentences.at("n1") == "n1: GPU 2 (bus2) takes 1.60 s in context, the other GPUs 100 ms.");
}
