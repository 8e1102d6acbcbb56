#include "features/trace/short_trace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/trace_summary.hpp"
#include "features/trace/job_view.hpp"
#include "features/trace/short_findings.hpp"
#include "features/trace/startup_view.hpp"
#include "features/trace/trace_answer.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/screen.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// How many of each thing the report shows.
struct TraceRoom {
  FindingsRoom findings;
  std::size_t parts = 6;
  std::size_t processes = 3;

  // The evidence shrinks before the advice. It is false if nothing more may go.
  bool shrink() {
    const auto lower = [](std::size_t& count, std::size_t least) {
      if (count <= least) return false;
      --count;
      return true;
    };
    return lower(processes, 2) || lower(findings.evidence, 2) || lower(findings.whole, 1) ||
           lower(parts, 3) || lower(processes, 1) || lower(findings.evidence, 1) ||
           lower(findings.with_fix, 1) || lower(parts, 0);
  }
};

// Those that launched kernels come first, and then those that spent longer in the driver.
std::vector<LikeProcesses> driver_users(const Record& record) {
  auto groups = like_processes(record, false);
  std::erase_if(groups, [](const LikeProcesses& like) { return like.first().backend == "none"; });
  sort_descending_by(groups, [](const LikeProcesses& like) {
    double seconds = 0;
    for (const auto& column : stacked_columns())
      seconds += like.median_seconds(std::get<Column>(column)).value_or(0);
    return std::pair{traced_metric(like.first(), metric_key::first_launch) > 0, seconds};
  });
  return groups;
}

// The process is named above its row, since the eight columns fill the width.
Table lifecycle_rows_of(const Record& record, const std::vector<LikeProcesses>& groups) {
  auto table = table_of("Process", {}, titles_of(table_columns()));
  for (const auto& like : groups) {
    auto series = like.first();
    series.condition = {};
    const bool is_median = like.members.size() > 1 || runs_to_show(series).size() > 1;
    auto& row = table.rows.emplace_back(Row{fmt::format(
        "{}{}: {}", like.label(), is_median ? ", median" : "", series_heading(record, series))});
    for (const Column column : all_columns)
      row.cells.push_back(time_cell(like.median_seconds(column)));
  }
  return table;
}

Paragraph where_the_rest_is(const Record& record, std::size_t rows_left_out) {
  const auto rows = rows_left_out == 0 ? "" : counted(rows_left_out, "more row") + " and ";
  return {trace_title(record) + ". " + steps_hint(rows + "the details"), Tone::faint};
}

Document trace_within(const Record& record, const TraceRoom& room) {
  auto document = trace_answer(record);
  append(document, findings_in_short(record, room.findings));
  document.emplace_back(doctor_suggestion(record));
  document.emplace_back(largest_parts_table(record, room.parts));
  auto groups = driver_users(record);
  const auto left_out = groups.size() - std::min(groups.size(), room.processes);
  groups.resize(groups.size() - left_out);
  append(document, {start_remarks(record, groups, room.processes > 1),
                    lifecycle_rows_of(record, groups), where_the_rest_is(record, left_out)});
  return document;
}

}  // namespace

Document short_trace(const Record& record) {
  TraceRoom room{{.whole = record.findings.size(), .with_fix = record.findings.size()}};
  std::vector rooms{room};  // The smallest comes first.
  while (room.shrink()) rooms.insert(rooms.begin(), room);
  // An empty line sets the report off from the program's own output.
  return fit_to_screen(
      rooms.size() - 1, 0, [&](std::size_t at) { return trace_within(record, rooms[at]); },
      /*other_lines=*/1);
}

}  // namespace gpulife
