#pragma once

#include <optional>
#include <string>

#include "record/record.hpp"

namespace gpulife {

// One row of a table after its cells were read, and before it becomes a series of a record.
struct TableRow {
  Facts texts;          // Under the names of gpulife's CSV.
  std::string caption;  // The last line of prose above it.
  Sample sample;
  std::optional<double> started;   // Unix time.
  bool comma_was_assumed = false;  // Nothing in the table showed what a comma in a time means.
};

// Makes a series of the row, in a new record or in that of the run which it names.
void add_table_row(Records& records, TableRow row);

}  // namespace gpulife
