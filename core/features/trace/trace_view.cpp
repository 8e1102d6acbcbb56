#include "features/trace/trace_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/trace_summary.hpp"
#include "features/trace/bad_endings.hpp"
#include "features/trace/builds.hpp"
#include "features/trace/job_view.hpp"
#include "features/trace/requests_view.hpp"
#include "features/trace/short_trace.hpp"
#include "features/trace/startup_view.hpp"
#include "features/trace/trace_answer.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/findings_view.hpp"
#include "report/json_rows.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr std::size_t slowest_shown = 8;

std::string whole_number(double value) { return fmt::format("{:.0f}", value); }

std::string process_heading(const Record& record, Series series) {
  series.condition = {};
  if (series.backend != "none") return series_heading(record, series);
  return has_unseen_calls(record) ? "GPU calls not seen" : "No GPU calls";
}

void add_spread_rows(const LikeProcesses& like, Table& table) {
  const auto group = table.rows.back().group;
  for (const bool is_least : {true, false}) {
    Row row{group, {{is_least ? "quickest" : "slowest", "", Tone::faint}}};
    for (const Column column : all_columns) {
      const auto times = like.seconds_of_each(column);
      row.cells.push_back(
          {times.empty() ? "-" : format_duration(is_least ? times.front() : times.back()), "",
           Tone::faint});
    }
    row.cells.emplace_back();
    table.rows.push_back(std::move(row));
  }
}

Table process_table(const Record& record, bool apart) {
  auto table = table_of("Platform", {"Process"}, titles_of(table_columns()));
  table.headings.push_back({"Runs"});
  for (const auto& like : like_processes(record, apart)) {
    const auto& series = like.first();
    const bool has_calls = series.backend != "none";
    Row row{process_heading(record, series),
            {{like.label(), has_calls ? "  calls" : ""}},
            {bad_ending_of(series), "", Tone::bad}};
    for (const Column column : all_columns) {
      auto& cell = row.cells.emplace_back(time_cell(like.median_seconds(column)));
      if (has_calls && column != Column::exit && column != Column::total)
        cell.detail = whole_number(traced_calls(series, column));
    }
    row.cells.push_back({std::to_string(runs_to_show(series).size())});
    table.rows.push_back(std::move(row));
    if (like.members.size() > 1) add_spread_rows(like, table);
  }
  return table;
}

BarChart process_bars(const Record& record) {
  BarChart chart{"Time in each column, by process", titles_of(stacked_columns())};
  for (const auto& series : record.series) {
    if (series.backend == "none") continue;
    BarChart::Bar bar{series.condition.program + ": " + series_name(series)};
    for (const auto& column : stacked_columns())
      bar.seconds.push_back(traced_seconds(series, std::get<Column>(column)).value_or(0));
    if (const auto total = traced_seconds(series, Column::total))
      bar.note = format_duration(bar.sum()) + " of " + format_duration(*total);
    chart.bars.push_back(bar);
  }
  return chart;
}

// The first of several like processes speaks for them.
List first_launches(const Record& record, bool apart) {
  List list;
  for (const auto& like : like_processes(record, apart)) {
    const auto& series = like.first();
    if (series.backend == "none") continue;
    const double first = traced_metric(series, metric_key::first_launch);
    const double driver = traced_metric(series, metric_key::driver_before_launch);
    auto text =
        series.condition.program + (traced_metric(series, metric_key::stopped_when_ready) > 0
                                        ? " launched no kernel before it was stopped."
                                        : " launched no kernel.");
    if (has_unseen_calls(series))
      text = series.condition.program + " was not seen to launch a kernel.";
    // The account has told of the first kernel already, where there is one.
    if (first > 0 && typical_start(series) != nullptr) {
      text = fmt::format("{} spent {} in driver calls before it launched a kernel.",
                         series.condition.program, format_duration(driver));
    } else if (first > 0) {
      text =
          fmt::format("{} launched its first kernel after {}: {} in the driver, and {} outside it.",
                      series.condition.program, format_duration(first), format_duration(driver),
                      format_duration(std::max(0.0, first - driver)));
    }
    const auto without_compiling = [&](const std::string& step) {
      return std::max(0.0,
                      traced_metric(series, step + "_time") - seconds_compiling_in(series, step));
    };
    const double copying = without_compiling("copy");
    const double waiting = without_compiling("wait");
    if (const auto compiling = compiling_in_calls_text(series); !compiling.empty())
      text += " " + compiling;
    if (copying > 0) text += fmt::format(" Copies took {}.", format_duration(copying));
    if (waiting > 0) text += fmt::format(" It waited {} for the device.", format_duration(waiting));
    if (const double captured = traced_metric(series, metric_key::captured_launches);
        captured > 0) {
      text += fmt::format(" Graphs captured {}.",
                          counted(static_cast<std::size_t>(captured), "kernel"));
    }
    list.items.push_back({text});
  }
  return list;
}

// In, out and within. Copies of some kinds, such as of images, count no bytes, which is not 0 B.
Strings copied_bytes_texts(const Series& series, std::size_t position) {
  Strings texts;
  double all = 0;
  for (const char* name :
       {metric_key::bytes_to_device, metric_key::bytes_from_device, metric_key::bytes_on_device}) {
    const double bytes = std::clamp(device_metric(series, name, position), 0.0, 1e18);
    texts.push_back(format_bytes(static_cast<std::uint64_t>(bytes)));
    all += bytes;
  }
  if (all == 0 && device_metric(series, metric_key::copied_to_or_from, position) > 0)
    std::ranges::fill(texts, "unknown");
  return texts;
}

std::vector<Row> device_rows(const LikeProcesses& like) {
  std::vector<Row> rows;
  for (const auto* process : like.members) {
    const auto& series = *process;
    for (std::size_t position = 0; position < series.devices.size(); ++position) {
      const auto& device = series.devices[position];
      Row row{
          .cells = {{series.condition.program}, {fmt::format("{} {}", device.index, device.name)}}};
      for (const char* name :
           {metric_key::contexts, metric_key::launches, metric_key::graph_launches})
        row.cells.push_back({whole_number(device_metric(series, name, position))});
      for (auto& text : copied_bytes_texts(series, position))
        row.cells.push_back({std::move(text)});
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

// Of like processes, those whose rows would be the same share one.
void add_device_rows(const LikeProcesses& like, Table& table) {
  auto rows = device_rows(like);
  if (like.members.size() == 1) {
    table.rows.insert(table.rows.end(), rows.begin(), rows.end());
    return;
  }
  const auto is_same = [](const Row& one, const Row& other) {
    return std::ranges::equal(std::span(one.cells).subspan(1), std::span(other.cells).subspan(1),
                              {}, &Cell::text, &Cell::text);
  };
  while (!rows.empty()) {
    auto& row = table.rows.emplace_back(rows.front());
    const auto count = std::erase_if(rows, [&](const Row& other) { return is_same(row, other); });
    if (count > 1) row.cells[0].text = like.label(count);
  }
}

Table device_table(const Record& record, bool apart) {
  auto table = table_of("", {"Process", "Device"},
                        {"Contexts", "Launches", "Graphs", "Copied in", "Copied out", "Within"});
  for (const auto& like : like_processes(record, apart)) add_device_rows(like, table);
  return table;
}

// Of each process's last run, longest first.
Table call_table(const Record& record, bool totals) {
  std::vector<std::pair<const Series*, const ProfileEntry*>> calls;
  for (const auto& series : record.series) {
    if (series.samples.empty()) continue;
    for (const auto& entry : series.samples.back().profile) {
      if ((entry.kind == "api") == totals && entry.kind != "failed")
        calls.emplace_back(&series, &entry);
    }
  }
  sort_descending_by(calls, [](const auto& call) { return call.second->seconds; });
  if (!totals && calls.size() > slowest_shown) calls.resize(slowest_shown);
  auto table = table_of("", {totals ? "All calls" : "Slowest calls"},
                        {"Time", totals ? "Calls" : "Began at"}, {"Step", "Process"});
  for (const auto& [series, entry] : calls) {
    table.rows.push_back(
        {.cells = {{entry->name + (entry->kind == "in-progress" ? " (unfinished)" : "")},
                   {(entry->kind == "in-progress" ? "> " : "") + format_duration(entry->seconds)},
                   {totals ? std::to_string(entry->calls) : format_duration(entry->at.value_or(0))},
                   {entry->step},
                   {series->condition.program}}});
  }
  return table;
}

Document long_trace(const Record& record, bool steps) {
  auto document = trace_answer(record);
  append(document, findings_view(record));
  append(document, {doctor_suggestion(record), Paragraph{trace_title(record)}});
  append(document, startup_view(record, steps));
  append(document, requests_view(record, steps));
  append(document, {process_table(record, steps), first_launches(record, steps),
                    process_bars(record), device_table(record, steps), call_table(record, false),
                    steps ? call_table(record, true) : Table()});
  return document;
}

Rows trace_rows(RecordSpan records, bool steps) {
  auto rows = lifecycle_rows({}, steps);
  rows.headings.emplace_back("calls_not_seen");
  for (const auto& record : records) {
    for (auto& cells : lifecycle_rows({&record, 1}, steps).cells) {
      cells.emplace_back(has_unseen_calls(record) ? "true" : "false");
      rows.cells.push_back(std::move(cells));
    }
  }
  return rows;
}

}  // namespace

Report trace_report(RecordSpan records, const Layout& layout) {
  auto report = lifecycle_report(records, layout);
  report.document = [=] {
    Document document;
    for (const auto& whole : records) {
      const auto record = without_trials(whole);
      append(document, layout.in_full() ? long_trace(record, layout.steps) : short_trace(record));
    }
    return document;
  };
  report.rows = [=] { return trace_rows(records, layout.steps); };
  report.notes = nullptr;
  return report;
}

std::string timeline_json(const Timeline& timeline) {
  const auto quoted = [](const std::string& text) { return trim(json_line(text)); };
  Strings events;
  for (const auto& [pid, name] : timeline.process_names) {
    events.push_back(fmt::format(
        R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", pid, quoted(name)));
  }
  for (const auto& [thread, name] : timeline.thread_names) {
    events.push_back(
        fmt::format(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                    thread.first, thread.second, quoted(name)));
  }
  for (const auto& span : timeline.spans) {
    events.push_back(
        fmt::format(R"({{"ph":"X","name":{},"cat":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
                    quoted(span.name), quoted(span.activity), span.process, span.thread,
                    span.begin * 1e6, span.seconds * 1e6));
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n],\"otherData\":{{\"dropped_calls\":{}}}}}\n",
                     join(events, ",\n"), timeline.dropped);
}

}  // namespace gpulife
