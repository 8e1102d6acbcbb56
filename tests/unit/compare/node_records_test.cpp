#include "compare/node_records.hpp"

#include <doctest/doctest.h>

#include "made_up_runs.hpp"
#include "record/record_time.hpp"

using namespace gpulife;
using namespace gpulife::testing;

namespace {

// A run on one of two GPUs, so many days from now.
Record run_on_gpu(int gpu, double days, bool wrong = false) {
  auto record = run_record("a");
  auto& series = record.series[0];
  series.devices[0].pci = "0000:0" + std::to_string(gpu) + ":00.0";
  if (wrong) series.samples.back().status = status::wrong_result;
  set_start_time(record, unix_seconds() + days * day_seconds);
  return record;
}

bool has_standing_fault(const Records& records) {
  SummaryStore store;
  return side_of(store.add_all(records)).failed != nullptr;
}

}  // namespace

TEST_CASE("a GPU's fault stands until a later run has used that GPU") {
  const auto fault = run_on_gpu(1, -3, true);
  CHECK(has_standing_fault({fault, run_on_gpu(0, -2)}));
  CHECK(has_standing_fault({run_on_gpu(1, -4), fault, run_on_gpu(0, -2)}));
  CHECK(!has_standing_fault({fault, run_on_gpu(1, -2), run_on_gpu(0, -1)}));
  auto replaced = run_on_gpu(1, -2);
  replaced.series[0].devices[0].uuid = "a new card in the same slot";
  CHECK(!has_standing_fault({fault, replaced}));
}

TEST_CASE("a record dated in the future neither hides a fault nor has its own hidden") {
  const Records records{run_on_gpu(1, -1, true), run_on_gpu(1, 900)};
  SummaryStore store;
  CHECK(latest_records(store.add_all(records)).at(0)->failed());
  CHECK(has_standing_fault({run_on_gpu(1, -1), run_on_gpu(1, 900, true)}));
  CHECK(!has_standing_fault({run_on_gpu(1, -1), run_on_gpu(1, 900)}));
}

TEST_CASE("the later of two records counts, in whichever order they are read") {
  for (const double gap : {0.25, 86400.0}) {
    Records records{run_record("a", {.samples = 0, .failures = 2}), run_record("a")};
    set_start_time(records[0], 1.7e9 + gap);
    set_start_time(records[1], 1.7e9);
    records[0].label = "later";
    for (int order = 0; order < 2; ++order) {
      SummaryStore store;
      const auto summaries = store.add_all(records);
      CHECK(latest_records(summaries).at(0)->label == "later");
      CHECK(latest_run(side_of(summaries).runs).record->label == "later");
      std::swap(records[0], records[1]);
    }
  }
}
