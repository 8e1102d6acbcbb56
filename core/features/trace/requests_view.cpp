#include "features/trace/requests_view.hpp"

#include <algorithm>

#include "features/trace/builds.hpp"
#include "features/trace/startup_view.hpp"
#include "findings/trace_tuning.hpp"
#include "report/cells.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

constexpr std::size_t usual_request_rows = 6;

// A row with the key of like ones. Of a job's ranks, only the slowest is listed.
struct RequestRow {
  std::string key;
  double seconds = 0;
  Row row;
};

Table with_longest(Table table, std::vector<RequestRow> rows, bool whole) {
  sort_descending_by(rows, &RequestRow::seconds);
  Strings listed;
  for (auto& each : rows) {
    if (contains(listed, each.key) || (!whole && listed.size() == usual_request_rows)) continue;
    listed.push_back(each.key);
    table.rows.push_back(std::move(each.row));
  }
  return table;
}

Table large_imports_table(const Record& record, bool whole) {
  std::vector<RequestRow> rows;
  for (const auto& process : record.series) {
    const auto* run = typical_start(process);
    if (run == nullptr || !run->start.evidence) continue;
    const double least = trace_tuning::least_share_of_import * run->start.ready_seconds.value_or(0);
    for (const auto& [module, lines, seconds] : run->start.evidence->large_imports) {
      if (!whole && seconds < least) continue;
      rows.push_back({module,
                      seconds,
                      {.cells = {{module}, {format_duration(seconds)}, {place_text(lines)}}}});
    }
  }
  return with_longest(table_of("", {"Import, with its own imports"}, {"Time"}, {"At"}), rows,
                      whole);
}

Table build_requests_table(const Record& record, bool whole) {
  std::vector<RequestRow> rows;
  for (const auto& process : record.series) {
    for (const auto& requests : build_requests(process)) {
      if (!whole && requests.seconds < trace_tuning::worth_telling_seconds) continue;
      auto who = requests.library.empty() ? "the program" : requests.library;
      if (!requests.inside.empty()) who = "the driver, in " + requests.inside;
      rows.push_back({who + requests.lines.own,
                      requests.seconds,
                      {.cells = {{who},
                                 {format_duration(requests.seconds)},
                                 {requests.inside.empty() ? std::to_string(requests.calls) : ""},
                                 {place_text(requests.lines)}}}});
    }
  }
  const bool has_runs = !record.series.empty() && record.series[0].samples.size() > 1;
  return with_longest(
      table_of("", {has_runs ? "Last run's builds, asked by" : "Builds and loads, asked by"},
               {"Time", "Calls"}, {"At"}),
      rows, whole);
}

// Of the process that spent most on them.
Paragraph builds_over_runs_text(const Record& record) {
  Paragraph paragraph;
  double most = trace_tuning::worth_telling_seconds;
  for (const auto& process : record.series) {
    const auto builds = builds_over_runs(process);
    const double seconds = std::max(builds.same.seconds, builds.same_seconds_before) +
                           builds.changed_seconds() + builds.unmatched.seconds;
    if (seconds < most) continue;
    most = seconds;
    paragraph = {"In " + process.condition.program + ", " + join(builds.sentences(), " ")};
  }
  return paragraph;
}

}  // namespace

Document requests_view(const Record& record, bool whole) {
  return {large_imports_table(record, whole), build_requests_table(record, whole),
          builds_over_runs_text(record)};
}

}  // namespace gpulife
