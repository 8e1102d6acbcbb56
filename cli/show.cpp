#include "command.hpp"
#include "record_output.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

ExitStatus show_records(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw InputError("'show' needs a file or directory. Save a record with 'gpulife -o FILE'.");
  }
  Records records;
  for (const auto& operand : arguments.operands) {
    for (auto& record : load_records(operand)) records.push_back(std::move(record));
  }
  print_lifecycle(records, arguments);
  return ExitStatus::fine;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .operands = "FILE|DIR...",
          .summary = "saved records as one table",
          .flags = {"steps", "format"},
          .formats = {"table", "classic", "markdown", "csv", "json"},
          .run = show_records};
}

}  // namespace gpulife
