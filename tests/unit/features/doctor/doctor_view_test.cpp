#include "features/doctor/doctor_view.hpp"

#include <doctest/doctest.h>

#include "made_up_records.hpp"
#include "screen.hpp"

namespace gpulife::testing::made_up {
namespace {

std::string headline_of(Record record) {
  record.findings = findings_of(record);
  return doctor_headline(record).text;
}

}  // namespace

TEST_CASE("no problem is found only where every GPU was tried") {
  auto record = working();
  CHECK(headline_of(record) == "No problem found.");
  record.backends[0].platforms[0].devices = {gpu(0), gpu(1), gpu(2)};
  CHECK(headline_of(record).starts_with("No clear fault, but 2 of 3 GPUs were not tried."));
  record.series.push_back(series(trial_kind::gpu_alone, {}, 1));
  record.series.push_back(series(trial_kind::gpu_alone, {}, 2));
  CHECK(headline_of(record) == "No problem found.");
  record.notes = {{"probe-skipped", {"transfer", "GPU 2"}}};
  CHECK(headline_of(record).starts_with("No clear fault, but not everything was checked."));
}

TEST_CASE("a slow first start is no all-clear, unless it only filled the compile cache") {
  auto record = working();
  record.series[0].samples[0] = sample({{Step::build, 4}}, 0);
  record.series[0].samples[0].warmup = true;
  CHECK(headline_of(record) == "No problem found; 1 thing worth knowing.");
  record.backends[0].survey = sample({{Step::discovery, 0.9}});
  CHECK(headline_of(record).starts_with("No clear fault, but the first start was slow."));
}

TEST_CASE("a slow warm-up gets a note, unless it only filled the compile cache") {
  for (const Step step : {Step::build, Step::context}) {
    auto record = working();
    record.series[0].samples[0] = sample({{step, 4}, {Step::release, 1}}, 0);
    record.series[0].samples[0].warmup = true;
    CHECK(contains(on_one_screen(doctor_report(record, {})), "warm-up") == (step != Step::build));
  }
}

TEST_CASE("however many things are worth knowing, they are all named on one screen") {
  auto record = working();
  for (int i = 0; i < 20; ++i) {
    record.findings.push_back({.id = fmt::format("id{:02}", i),
                               .summary = "Something could be quicker than it is.",
                               .commands = {"export A=1"},
                               .cost = "Something else is then slower than it was before."});
  }
  const auto text = on_one_screen(doctor_report(record, {}));
  CHECK(contains(text, "before.\n    export A=1\n"));
  for (const auto& finding : record.findings) CHECK(contains(text, finding.id));
}

TEST_CASE("a spike that nothing explains is in the headline") {
  auto record = working();
  record.series[0].samples[2] = sample({{Step::context, 0.8}});
  CHECK(contains(headline_of(record), "but some starts took far longer"));

  record = working();
  auto jitter = series(trial_kind::probe);
  jitter.condition.workload = workload::jitter;
  jitter.samples = {{.probe = {.observations = {{{observed::launch}, "s", {0.001}}},
                               .periods = {{0, 5, 5000, 0.001, 0.001, 0.0012}}}}};
  record.series.push_back(jitter);
  CHECK(headline_of(record) == "No problem found.");
  record.series.back().samples[0].probe.periods[0].worst_seconds = 0.05;
  CHECK(contains(headline_of(record), "but some launches took far longer"));
}

TEST_CASE("the first line says so if one API cannot see the GPU") {
  auto record = working();
  record.node.facts = {{"nvidia_pci_gpus", "1"},
                       {"nvidia_opencl_library", "/lib/libnvidia-opencl.so.1"}};
  record.backends.push_back({.name = "opencl"});
  CHECK(headline_of(record).ends_with("do not see the GPU. No other problem was found."));
}

TEST_CASE("that clean surroundings change nothing is said once, and only of an open cause") {
  const auto mentions = [](int code) {
    auto record = discovery_error(code);
    record.clean_starts = {
        {.backend = "cuda", .symptom = status::error, .result = clean_result::same}};
    record.findings = findings_of(record);
    int count = 0;
    for (const auto& block : doctor_report(record, {.steps = true}).document()) {
      const auto* list = std::get_if<List>(&block);
      if (list == nullptr) continue;
      for (const auto& item : list->items)
        count += contains(item.text, "clean surroundings") ? 1 : 0;
    }
    return count;
  };
  CHECK(mentions(999) == 1);
  CHECK(mentions(214) == 0);
  CHECK(mentions(803) == 0);
}

}  // namespace gpulife::testing::made_up
