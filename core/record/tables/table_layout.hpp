#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include "record/step.hpp"
#include "support/text.hpp"

namespace gpulife {

// What the heading `first_build_s` names, which is neither a column nor a step of its row.
struct FirstBuildHeading {
  bool operator==(const FirstBuildHeading&) const = default;
};

// A column of a table that holds times, with the step or group of steps that its heading names.
struct TimeColumn {
  std::size_t position = 0;
  std::variant<Column, Step, FirstBuildHeading> measure;
  std::string heading;
  std::optional<double> unit;  // In seconds, if the heading gives one.
};

// What a table's heading line says: how cells are separated, and which column holds what. The table
// reader cuts every row by it.
struct TableLayout {
  std::size_t line = 0;  // From 0.
  char separator = '\t';
  Strings headings;
  std::vector<TimeColumn> times;
  std::map<std::string, std::size_t> texts;  // Positions, under the names of gpulife's CSV.
  std::string machine;                       // From the title, if no column names the rows.
};

// Takes the line with the most known headings; what stands above it is a title. Throws InputError.
TableLayout find_layout(const Strings& lines);

}  // namespace gpulife
