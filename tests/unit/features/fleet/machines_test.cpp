#include <doctest/doctest.h>

#include "builders.hpp"
#include "features/fleet/machines/machines_view.hpp"

using namespace gpulife;

namespace {

Series setup_of(double seconds, int gpus = 1, const std::string& backend = "cuda") {
  auto series = testing::series_with(Step::context, {seconds}, gpus);
  series.backend = backend;
  return series;
}

Series cold(Series series) {
  series.condition.cache = "cold";
  return series;
}

Series failed_start(const std::string& backend = "cuda") {
  return {.backend = backend, .samples = {{.status = status::crash}}};
}

Record machine(const std::string& name, std::vector<Series> series, int day = 1) {
  return {.started = "2026-01-0" + std::to_string(day) + "T00:00:00Z",
          .node = {name},
          .series = std::move(series)};
}

Record published(const std::string& name, double setup) {
  const Sample sample{.table = {.column_seconds = {{Column::setup, setup}}}};
  return {.kind = record_kind::table, .node = {name}, .series = {{.samples = {sample}}}};
}

std::string headline_of(const Records& records) {
  return machines_headline(machine_table(records, {})).text;
}

}  // namespace

TEST_CASE("the slowest machine is set against the next slowest") {
  CHECK(headline_of({published("a", 0.06), published("b", 3.8), published("c", 0.75)}) ==
        "b takes 5 times as long in Setup as the next slowest (3.80 s against 750 ms on c).");
  CHECK(headline_of({published("a", 0.2), published("b", 0.5)}) ==
        "b takes 2.5 times as long in Setup as a (500 ms against 200 ms).");
}

TEST_CASE("two slow machines are no all-clear, and small differences are no alarm") {
  CHECK(headline_of({published("a", 0.06), published("b", 3.8), published("c", 3.7)}) ==
        "Setup takes longest on b (3.80 s), against 3.70 s on c and only 60.0 ms on a.");
  CHECK(
      headline_of({published("a", 0), published("b", 1)}).starts_with("Setup takes longest on b"));
  CHECK(
      headline_of({published("a", 0.001), published("b", 0.01)}).starts_with("No ranked machine"));
  CHECK(headline_of({published("a", 1), published("b", 1.4)}).starts_with("No ranked machine"));
}

TEST_CASE("a column that only some machines have is ranked among those, and says so") {
  const auto with_exit = [](const char* name, double seconds) {
    auto series = setup_of(0.1);
    series.samples[0].seconds[Step::exit] = seconds;
    return machine(name, {series});
  };
  const auto text = headline_of({with_exit("a", 1), with_exit("b", 3), published("c", 0.1)});
  CHECK(
      text.starts_with("b takes 3 times as long in Exit as a (3.00 s against 1.00 s). Only 2 "
                       "machines have that column."));
}

TEST_CASE("each machine gets the row that is most like the other machines'") {
  const Records records{machine("a", {setup_of(1), setup_of(8, 8), setup_of(2, 1, "opencl")}),
                        machine("a", {cold(setup_of(50, 1, "opencl"))}, 2),
                        machine("b", {setup_of(1, 1, "opencl")})};
  CHECK(
      headline_of(records) ==
      "a takes 2 times as long in Setup as b (2.00 s against 1.00 s). That is with OpenCL, 1 GPU.");
  CHECK(machine_table(records, {}).shown.size() == 2);
  CHECK(machine_table(records, {.every_backend = true}).shown.size() == 3);
  CHECK(machine_table(records, {.every_backend = true, .every_count = true}).shown.size() == 4);
}

TEST_CASE("a slow machine in rows that are not shown is still named") {
  const Records records{machine("a", {setup_of(1), setup_of(9, 2)}),
                        machine("b", {setup_of(1), setup_of(3, 2)})};
  CHECK(contains(headline_of(records), "That is with CUDA, 1 GPU."));
  CHECK(slowest_in_other_rows(machine_table(records, {})) ==
        Strings{"CUDA, 2 GPUs: a takes 3 times as long in Setup as b (9.00 s against 3.00 s)."});
}

TEST_CASE("other APIs, counts and ways of measuring are ranked, but never silently") {
  const auto usual = machine("a", {setup_of(1)});
  CHECK(contains(headline_of({usual, machine("b", {setup_of(4, 4, "opencl")})}),
                 "used different APIs and different numbers of GPUs"));
  CHECK(
      contains(headline_of({usual, published("b", 4)}), "does not say which API or how many GPUs"));
  auto check = machine("b", {setup_of(4)});
  check.kind = record_kind::check;
  CHECK(contains(headline_of({usual, check}), "b are from a health check"));
  CHECK(contains(headline_of({published("a", 9), published("a", 1), published("b", 3)}),
                 "several rows, its slowest counts"));
}

TEST_CASE("a cold build and a CPU are not ranked beside the rest") {
  auto on_cpu = setup_of(70);
  on_cpu.devices = {{.type = "cpu"}};
  const Records records{machine("a", {setup_of(1)}), machine("b", {setup_of(2)}),
                        machine("c", {cold(setup_of(50))}), machine("d", {on_cpu})};
  CHECK(headline_of(records) ==
        "b takes 2 times as long in Setup as a (2.00 s against 1.00 s). Not ranked, because the "
        "work differs: c (CUDA, 1 GPU, cold cache) and d (CUDA, 1 CPU device).");
  CHECK(headline_of({records[0], records[2]})
            .starts_with("No two machines have times for the same work"));
}

TEST_CASE("a machine's latest record counts, in whichever order they are read") {
  const auto other = machine("b", {setup_of(1)});
  const auto fast = machine("a", {setup_of(1)}, 2);
  CHECK(
      headline_of({fast, machine("a", {setup_of(9)}, 1), other}).starts_with("No ranked machine"));
  CHECK(headline_of({machine("a", {failed_start()}, 1), fast, other})
            .starts_with("No ranked machine"));
  const Records broken{machine("a", {failed_start()}, 3), fast, other};
  CHECK(headline_of(broken).starts_with("A measurement failed or is missing on a."));
  CHECK(!machine_table(broken, {}).shown[0].has_times());
}

TEST_CASE("a failure leads, even if its row is not shown or the record is empty") {
  const Records records{machine("a", {setup_of(1), failed_start("opencl")}),
                        machine("b", {setup_of(1)}), machine("c", {})};
  const auto headline = machines_headline(machine_table(records, {}));
  CHECK(headline.text.starts_with("A measurement failed or is missing on a and c."));
  CHECK(headline.tone == Tone::bad);
  auto sick = machine("d", {setup_of(1)});
  sick.findings = {{.id = "gpu-missing", .severity = severity::critical}};
  CHECK(headline_of({records[1], sick}).starts_with("There is a critical finding on d."));
}
