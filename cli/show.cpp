#include "command.hpp"
#include "comparison_output.hpp"
#include "console.hpp"
#include "model/record_loader.hpp"
#include "record_output.hpp"
#include "report/comparison_export.hpp"
#include "report/doctor_view.hpp"
#include "report/history_view.hpp"
#include "report/trace_view.hpp"
#include "support/error.hpp"

namespace gpulife {
namespace {

void print_history(const Records& records, const Arguments& arguments) {
  const auto by = arguments.choice("by", {"driver", "date", "label"});
  const auto histories = histories_of(records, by, criteria_from(arguments, {}));
  const auto format = arguments.format();
  if (format == "classic") reject_value("format", format, "table, markdown, csv or json with --by");
  if (format == "json") {
    print_result(history_json(histories, by));
  } else if (format == "csv") {
    print_result(history_csv(histories, by));
  } else {
    print_document(history_view(histories, by), format);
  }
}

// Traces, and a single diagnosis, are shown as their commands printed them. Empty for the rest.
Document own_reports(const Records& records, const Arguments& arguments) {
  if (!arguments.wants_document()) return {};
  if (records.size() == 1 && records[0].kind == "doctor")
    return doctor_view(records[0], arguments.has("steps"));
  Document document;
  for (const auto& record : records) {
    if (record.kind != "trace") return {};
    for (auto& block : trace_view(record, arguments.has("steps")))
      document.push_back(std::move(block));
  }
  return document;
}

ExitStatus show_records(const Arguments& arguments) {
  if (arguments.operands.empty()) {
    throw InputError("'show' needs a file or directory. Save a record with 'gpulife -o FILE'.");
  }
  auto [records, damage] = load_all(arguments.operands);
  for (auto& record : records) record = redacted_if_asked(std::move(record), arguments);
  if (arguments.has("by")) {
    print_history(records, arguments);
  } else if (const auto report = own_reports(records, arguments); !report.empty()) {
    print_document(report, arguments.format());
  } else {
    print_lifecycle(std::move(records), arguments);
  }
  for (const auto& problem : damage) print_message("skipped " + problem);
  return damage.empty() ? ExitStatus::fine : ExitStatus::wrong_usage;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .operands = "FILE|DIR...",
          .summary = "saved records and tables as one table, or as a history",
          .flags = {"by", "threshold", "min-delta", "steps", "redact", "format"},
          .formats = {"table", "classic", "markdown", "csv", "json", "prometheus", "html"},
          .run = show_records};
}

}  // namespace gpulife
