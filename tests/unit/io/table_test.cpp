#include <doctest/doctest.h>

#include "io/tables/table_reader.hpp"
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
