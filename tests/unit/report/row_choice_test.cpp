#include "report/row_choice.hpp"

#include <doctest/doctest.h>

#include "builders.hpp"

using namespace gpulife;

namespace {

Series on_gpus(int gpus) { return testing::series_with(Step::context, {1}, gpus); }

RowChoice all_gpus() {
  return {.wants_count = [](int count, int all) { return count == all; }};
}

}  // namespace

TEST_CASE("all GPUs means all that the node showed, and not the most that were measured") {
  Record record{.series = {on_gpus(1), on_gpus(2)}};
  auto larger_node = record;
  REQUIRE(all_gpus().apply_to(record));
  CHECK(record.series == std::vector{on_gpus(2)});
  const Platform platform{.name = "CUDA", .driver = "1.0", .devices = std::vector<Device>(4)};
  larger_node.backends = {{.name = "cuda", .platforms = {platform}}};
  CHECK(!all_gpus().apply_to(larger_node));
}

TEST_CASE("a row that does not tell its count or backend is never chosen away") {
  const Series failed{.backend = "cuda", .samples = {{.status = status::crash}}};
  Record record{.series = {failed, Series()}};
  auto choice = all_gpus();
  choice.backends = {"cuda"};
  CHECK(choice.apply_to(record));
  CHECK(record.series.size() == 2);
  choice.backends = {"opencl"};
  CHECK(choice.apply_to(record));
  CHECK(record.series == std::vector{Series()});
}

TEST_CASE("a trial keeps its baseline when series before it are removed") {
  auto trial = on_gpus(1);
  trial.trial = TrialKind("what-if");
  trial.paired_with = 1;
  Record record{.series = {on_gpus(1), on_gpus(2), trial}};
  REQUIRE(all_gpus().apply_to(record));
  CHECK(record.series.at(1).paired_with == 0);
}

TEST_CASE("a node is chosen with or without its domain") {
  const RowChoice choice{{"n1", "n2.site"}};
  for (const char* name : {"n1", "n1.site", "n2", "n2.site"}) CHECK(choice.wants_node(name));
  for (const char* name : {"n", "n10", "n2.other"}) CHECK(!choice.wants_node(name));
}
