#include <doctest/doctest.h>

#include "record/tables/row_label.hpp"
#include "record/tables/table_reader.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace gpulife {

TEST_CASE("with semicolons 1,234 is a fraction, and a note says so unless another cell shows it") {
  const auto first_row = [](const std::string& rows) {
    return records_from_table("Machine;Setup (s)\nfoo;1,234\n" + rows).at(0);
  };
  const auto setup = [](const Record& row) {
    return row.series.at(0).samples.at(0).table.column_seconds.at(Column::setup);
  };
  CHECK(setup(first_row("")) == 1.234);
  CHECK(contains(text_of(first_row("").notes.at(0)), "1,234 was read as 1.234"));
  CHECK(setup(first_row("bar;0,5\n")) == 1.234);
  CHECK(first_row("bar;0,5\n").notes.empty());
  CHECK(setup(first_row("bar;0.5\n")) == 1234);
}

TEST_CASE("a row keeps its name, unless its brackets begin with one of gpulife's terms") {
  const auto row = [](const std::string& name) {
    return records_from_table("Machine\tSetup\n" + name + "\t1s\n").at(0);
  };
  for (const std::string name :
       {"n01 (source build)", "n01 (source a.cl)", "n01 (held open)", "n01 (OpenCL 1.2)",
        "n01 (2 GPUs removed)", "n01 (old, 2 GPUs)", "sum", "super added node"}) {
    CHECK(row(name).node.name == name);
    CHECK(row(name).series.at(0).condition == Condition());
    CHECK(row(name).series.at(0).gpus == 0);
  }
  const auto labelled = row("n01 (old) (CUDA, 2 GPUs, cold cache, held open)");
  CHECK(labelled.node.name == "n01 (old)");
  CHECK(labelled.series.at(0).backend == "cuda");
  CHECK(labelled.series.at(0).gpus == 2);
  CHECK(labelled.series.at(0).condition == Condition{.cache = "cold", .described = "held open"});
}

TEST_CASE("a machine's only row is read back with its condition") {
  const Series series{.backend = "cuda", .gpus = 1, .condition = {.processes = 4}, .samples = {{}}};
  const auto name = labelled_name("n01", series, false);
  const auto row = records_from_table("Machine\tSetup\n" + name + "\t1s\n").at(0);
  CHECK(row.node.name == "n01");
  CHECK(row.series.at(0).condition.described == "4 processes at once");
}

namespace {

std::string first_date(const std::string& rows) {
  try {
    return records_from_table("machine;setup_s;started\n" + rows).at(0).started;
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("the order of day and month is learned from the other rows, or the date is refused") {
  CHECK(first_date("a;1;1/2/2026 10:00\nb;1;12/25/2026\n") == "2026-01-02T10:00:00Z");
  CHECK(first_date("a;1;1/2/2026 10:00\nb;1;25/12/2026\n") == "2026-02-01T10:00:00Z");
  CHECK(first_date("a;1;n/a\n").empty());
  CHECK(contains(first_date("a;1;3/3/2026\nb;1;1/2/2026\n"),
                 "line 3, column started: '1/2/2026' is ambiguous"));
  CHECK(contains(first_date("a;1;1/2/2026\nb;1;25/12/2026\nc;1;12/25/2026\n"), "ambiguous"));
  CHECK(
      contains(first_date("a;1;last week\n"), "line 2, column started: 'last week' is not a date"));
}

}  // namespace gpulife
