#include <doctest/doctest.h>

#include <cmath>

#include "builders.hpp"
#include "record/json/record_json.hpp"
#include "record/json/spare_storage.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

std::string complaint_about(const std::string& text) {
  try {
    records_from_json(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

std::string record_with_load(const std::string& seconds) {
  return R"({"format":"gpulife/1","series":[{"samples":[{"seconds":{"load":)" + seconds + "}}]}]}";
}

}  // namespace

TEST_CASE("a record is read back as it was written") {
  Record record{.run_id = "r",
                .label = "\"\u00e9\n",
                .interrupted = true,
                .notes = {{.saved_text = "note"}, {"left-running", {"a", "b"}}}};
  auto& series = record.series.emplace_back(testing::series_with(Step::load, {0.1, 1e-9}));
  series.condition = {.cache = "cold", .hide = false, .environment = {{"A", "1"}, {"B", {}}}};
  series.samples[0].failure = {.step = "load", .code = -1001, .device = 0};
  series.samples[1].metrics["growth"] = {-2.5, "MB"};
  series.samples[1].worker.device_seconds[Step::queue] = {0, 0.5};
  record.findings.push_back({.id = "cache-disabled", .seconds_lost = 1.5});
  const auto text = to_json(record);
  CHECK(split(text, '\n').size() == 2);
  CHECK(records_from_json(text) == Records{record});
}

TEST_CASE("any number and any text is written as valid JSON in ASCII") {
  Record record{.series = {testing::series_with(Step::load, {1})}};
  auto& metrics = record.series[0].samples[0].metrics;
  for (const double number : {0.0, -3.0, 1e-7, 0.1 + 0.2, 1e15, 1e16, 5e-324, -1.7e308}) {
    metrics["m"] = {number, ""};
    CHECK(records_from_json(to_json(record)) == Records{record});
  }
  for (int code = 0; code < 128; ++code) {
    const std::string text{'a', static_cast<char>(code), ','};
    metrics = {{text, {1, text}}};
    CHECK(records_from_json(to_json(record)) == Records{record});
  }
  metrics = {{"\u00e9", {std::nan(""), "[1,0]<stdout>:\xff"}}};
  CHECK(contains(to_json(record),
                 R"("metrics":{"\u00e9":{"value":null,"unit":"[1,0]\u003cstdout>:\ufffd"}})"));
}

TEST_CASE("steps may come in any order, and a step may have the times of many devices") {
  const auto records = records_from_json(R"({"format":"gpulife/1","series":[{"samples":[{
      "seconds":{"exit":3,"load":1,"queue":2},
      "device_seconds":{"queue":[1,2,3,4,5,6,7,8,9,10],"context":[1,2,3,4,5,6,7,8]}}]}]})");
  const auto text = to_json(records.at(0));
  CHECK(contains(text, R"({"load":1.0,"queue":2.0,"exit":3.0})"));
  CHECK(contains(text, R"(7.0,8.0],"queue":[1.0,2.0,3.0,4.0,5.0,6.0,7.0,8.0,9.0,10.0]})"));
  CHECK(records_from_json(text) == records);
}

TEST_CASE("a record that is read into spare storage holds nothing of the earlier one") {
  Record earlier{.node = {.facts = {{"a", "1"}, {"cpu", "a name that is too long to be inline"}}},
                 .series = {testing::series_with(Step::load, {1, 2})}};
  earlier.series[0].samples[0].worker.device_seconds = {{Step::queue, {1, 2}}, {Step::build, {3}}};
  Record later{.node = {.facts = {{"b", ""}, {"cpu", "x"}, {"os", "y"}}},
               .series = {testing::series_with(Step::load, {1, 2})}};
  for (auto& sample : later.series[0].samples) sample.worker.device_seconds[Step::queue] = {4};
  SpareStorage::of_this_thread().take_from(earlier);
  CHECK(records_from_json(to_json(later)) == Records{later});
}

TEST_CASE("the saved fix ends in its commands, and is read back without them") {
  const Record record{.findings = {{.id = "x", .fix = "Do this.", .commands = {"a", "b c"}}}};
  CHECK(contains(to_json(record), R"("fix":"Do this. a; b c","commands":["a","b c"])"));
  CHECK(records_from_json(to_json(record)) == Records{record});
}

TEST_CASE("a kind, trial or reason from a later gpulife is written back") {
  const auto read = records_from_json(
      R"({"format":"gpulife/1","kind":"soak","series":[{"trial":"new","stopped":"hot","samples":[]}]})");
  CHECK(traits_of(read.at(0).kind).describes_node);
  for (const char* member : {R"("kind":"soak")", R"("trial":"new")", R"("stopped":"hot")"})
    CHECK(contains(to_json(read.at(0)), member));
}

TEST_CASE("the fixed keys are enough, and unknown keys are accepted") {
  const auto records = records_from_json(
      R"({"format": "gpulife/1", "node": {"name": "n01", "rack": 7}, "series": [{"backend": "cuda",
          "driver": "580", "gpus": 1, "samples": [{"status": "ok", "warmup": false,
          "seconds": {"load": 0.25, "discovery": 0.5, "future": 9}}]}],
          "findings": [{"id": "cache-disabled", "severity": "warning"}]})");
  const auto& sample = records.at(0).series.at(0).samples.at(0);
  CHECK(seconds_of(sample, Column::setup) == 0.75);
  CHECK_FALSE(seconds_of(sample, Column::cleanup));
  CHECK_FALSE(seconds_of(sample, Column::total));
}

TEST_CASE("a bad record is refused with its cause") {
  CHECK(contains(complaint_about(record_with_load("-1")), "samples[0].seconds.load is a negative"));
  CHECK(contains(complaint_about(record_with_load("NaN")), "finite"));
  CHECK(contains(complaint_about(record_with_load("1e999")), "finite"));
  CHECK(contains(complaint_about(record_with_load("null")), "finite"));
  CHECK(contains(complaint_about(record_with_load("\"1\"")), "should be a finite time"));
  CHECK(contains(complaint_about(R"({"format":"gpulife/2"})"), "newer"));
  CHECK(contains(complaint_about(R"({"format":"gpulife/1"})"), "series is missing"));
  CHECK(contains(complaint_about(R"({"results":[]})"), "not a gpulife record"));
  CHECK(contains(complaint_about(std::string(100'000, '[')), "more than 64 deep"));
}

TEST_CASE("an error names the line or the key, and keys may come in any order") {
  CHECK(
      contains(complaint_about("\n{\"format\":\"gpulife/1\",\n\"series\":[],,}"), "line 3 is not"));
  CHECK(contains(complaint_about(R"({"series":[{"gpus":1.5,"samples":[]}],"format":"gpulife/1"})"),
                 "series[0].gpus should be a count, not 1.5. Correct it"));
  CHECK(contains(complaint_about(R"({"format":"gpulife/1","series":[{"samples":[
                   {"stretches":[{"host_seconds":1,"begin":0,"seconds":1}]}]}]})"),
                 "series[0].samples[0].stretches[0].launches is missing"));
  CHECK(contains(complaint_about(R"({"format":"gpulife/1","series":[],"unknown":[tru]})"), "JSON"));
}

TEST_CASE("a record's start is read as a time, whatever its zone") {
  const auto started = [](const std::string& date) {
    return R"({"format":"gpulife/1","series":[],"started":")" + date + "\"}";
  };
  const auto record = records_from_json(started("2026-01-01 01:00:00.25+05:30")).at(0);
  CHECK(record.started == "2025-12-31T19:30:00Z");
  CHECK(record.started_fraction == 0.25);
  CHECK(contains(complaint_about(started("1/2/2026")), "started should be a date such as"));
}

TEST_CASE("a record of nothing but empty samples is refused before it fills the memory") {
  std::string text = R"({"format":"gpulife/1","series":[{"samples":[{})";
  for (int i = 0; i < 20'000; ++i) text += ",{}";
  CHECK(contains(complaint_about(text + "]}]}"), "series[0].samples has too many entries"));
  const Record smallest{.series = {{.samples = std::vector<Sample>(20'000)}}};
  CHECK(complaint_about(to_json(smallest)) == "accepted");
}

TEST_CASE("a record cut short anywhere is called truncated") {
  const auto whole = record_with_load("1");
  for (std::size_t length = 1; length < whole.size(); ++length) {
    CHECK(contains(complaint_about(whole.substr(0, length)), "truncated"));
  }
}

}  // namespace gpulife
