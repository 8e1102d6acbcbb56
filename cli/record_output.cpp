#include "record_output.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/failure_text.hpp"
#include "analysis/series_text.hpp"
#include "console.hpp"
#include "model/record_json.hpp"
#include "report/lifecycle_export.hpp"
#include "report/lifecycle_view.hpp"

namespace gpulife {
namespace {

std::string rescue(const Record& record) {
  for (const char* directory : {"/var/tmp", "/tmp", "/dev/shm"}) {
    try {
      const auto path = Path(directory) / fmt::format("gpulife-{}.json", record.run_id);
      write_atomically(path, to_json(record));
      return "The record is in " + path.string() + " instead.";
    } catch (const std::system_error&) {
      continue;
    }
  }
  return "No temporary directory took it either; --format json prints it.";
}

// The formats for programs do not put a failure where a person would see it.
void add_failures(const Records& records, List& notes) {
  for (const auto& record : records) {
    for (const auto& series : record.series) {
      if (const auto* failed = first_failure(series)) {
        notes.items.push_back({fmt::format("{}, {}: {}.", record.node.name, series_name(series),
                                           failure_text(*failed))});
      }
    }
  }
}

}  // namespace

RecordSaver::RecordSaver(const Arguments& arguments) {
  if (arguments.has("output")) destination_.emplace(arguments.text("output"));
}

void RecordSaver::save(const Record& record) {
  if (!destination_) return;
  try {
    print_message("saved " + destination_->save(record).string());
  } catch (const std::system_error& error) {
    lost_ = true;
    print_message(fmt::format("cannot save {}. {}", error.what(), rescue(record)));
  }
}

void print_lifecycle(const Records& records, const Arguments& arguments) {
  const auto format = arguments.format();
  if (format == "json") {
    for (const auto& record : records) print_result(to_json(record));
  } else if (format == "csv") {
    print_result(lifecycle_csv(records, arguments.has("steps")));
  } else if (format == "classic") {
    print_result(lifecycle_classic(records));
  } else {
    print_document(lifecycle_view(records, arguments.has("steps")), format);
  }
  auto notes = lifecycle_notes(records);
  if (format != "table" && format != "markdown") add_failures(records, notes);
  print_notes(notes);
}

ExitStatus measuring_status(const Record& record) {
  const bool all_measured = std::ranges::all_of(
      record.series, [](const Series& series) { return status_of(series) == status::ok; });
  return all_measured && !record.interrupted ? ExitStatus::fine : ExitStatus::not_measured;
}

}  // namespace gpulife
