#include "features/trace/startup_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compare/summaries/trace_summary.hpp"
#include "features/trace/builds.hpp"
#include "features/trace/ready_text.hpp"
#include "findings/trace_tuning.hpp"
#include "record/facts/vendor_names.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

using StartupParts = std::vector<StartupPart>;

constexpr std::size_t usual_rows = 12;
constexpr const char* start_heading = "Part of the start";

std::string kind_title(const std::string& kind) {
  static const std::map<std::string, std::string> titles{
      {startup_kind::driver, "the driver"},
      {startup_kind::import, "Python imports"},
      {startup_kind::bytecode, "compiling Python bytecode"},
      {startup_kind::library, "loading shared libraries"},
      {startup_kind::read, "waiting for files"},
      {startup_kind::compile, "compiling and loading kernels"},
      {startup_kind::child, "child processes"},
      {startup_kind::wait, "waiting"},
      {startup_kind::cpu, "other code"},
      {startup_kind::tracer, "gpulife's own tracer"},
      {startup_kind::unexplained, "causes that were not seen"}};
  return titles.contains(kind) ? titles.at(kind) : kind;
}

double seconds_in(const StartupParts& parts, std::string_view kind = {}) {
  double seconds = 0;
  for (const auto& part : parts) seconds += kind.empty() || part.kind == kind ? part.seconds : 0;
  return seconds;
}

// Without regard to the package that was being imported, and if so wished to the name.
StartupParts merged_parts(const StartupParts& parts, bool by_name) {
  StartupParts merged;
  for (auto part : parts) {
    if (!by_name) part.name = part.process = part.peer = "";
    const auto same = std::ranges::find_if(merged, [&](const StartupPart& other) {
      return other.kind == part.kind && other.name == part.name && other.process == part.process &&
             other.peer == part.peer;
    });
    if (same == merged.end()) {
      merged.push_back(part);
    } else {
      same->seconds += part.seconds;
    }
  }
  sort_descending_by(merged, &StartupPart::seconds);
  return merged;
}

// "Other code" or "waiting" tells little without the name of its largest part.
std::string largest_part_text(const StartupParts& parts, const StartupPart& kind) {
  if (!contains(Strings{startup_kind::cpu, startup_kind::child, startup_kind::wait}, kind.kind))
    return {};
  for (const auto& part : merged_parts(parts, true)) {
    if (part.kind != kind.kind || part.name.empty() || part.name == smaller_parts) continue;
    return fmt::format(", {} {}", 2 * part.seconds > kind.seconds ? "mostly" : "partly", part.name);
  }
  return {};
}

void erase_column(Table& table, std::size_t column) {
  const auto offset = static_cast<std::ptrdiff_t>(column);
  table.headings.erase(table.headings.begin() + offset);
  for (auto& row : table.rows) row.cells.erase(row.cells.begin() + offset);
}

// `own` is the title of the process whose account it is.
Table parts_table(const std::string& heading, const StartupParts& parts, std::size_t most_rows,
                  const std::string& own) {
  Strings processes;
  auto table = table_of("", {"Kind", heading, "Process"}, {"Time", "Share", "Each worker"});
  const double whole = seconds_in(parts);
  if (whole <= 0) return table;
  const auto add = [&](const std::string& kind, const std::string& name, double seconds, Tone tone,
                       const StartupPart& part = {}) {
    const auto& workers = part.workers;
    table.rows.push_back(
        {.cells = {{kind, "", tone},
                   {name, "", tone},
                   {part.process, "", tone},
                   {format_duration(seconds), "", tone},
                   {format_percent(seconds / whole), "", tone},
                   {workers ? time_range(workers->least_seconds, workers->most_seconds) : "", "",
                    Tone::faint}}});
  };
  StartupParts rest;
  for (const auto& part : merged_parts(parts, true)) {
    if (part.kind == startup_kind::unexplained) continue;
    const bool is_small =
        part.seconds < trace_tuning::least_detailed_seconds ||
        (most_rows <= usual_rows && part.seconds < trace_tuning::least_listed_share * whole);
    if (table.rows.size() >= most_rows || is_small || part.name == smaller_parts) {
      rest.push_back(part);
    } else {
      add(part.kind, part_title(part), part.seconds, Tone::plain, part);
      add_once(processes, part.process.empty() ? own : part.process);
    }
  }
  if (table.rows.empty()) return table;
  if (!rest.empty()) add("", "all smaller parts", seconds_in(rest), Tone::faint);
  if (const double seconds = seconds_in(parts, startup_kind::unexplained);
      seconds >= trace_tuning::least_detailed_seconds)
    add("", "not explained", seconds,
        seconds > trace_tuning::notable_unexplained_share * whole ? Tone::warning : Tone::faint);
  // A short table has no room for the workers' times.
  if (most_rows < usual_rows * 2 / 3 ||
      std::ranges::all_of(table.rows, [](const Row& row) { return row.cells.back().text.empty(); }))
    erase_column(table, table.headings.size() - 1);
  if (processes.size() > 1) return table;
  erase_column(table, 2);
  if (processes[0] != own) table.headings[1].text += ", in " + processes[0];
  return table;
}

// "at train.py:7, through torch". `exactly` also names the package's line and the library.
std::string caller_text(const Series& process, const DriverStart& start, bool exactly) {
  PythonLines lines{start.python_line, start.program_line};
  const auto library = start.library.empty() ? process.condition.program : start.library;
  if (lines.innermost.empty()) return "by " + library;
  if (exactly) return fmt::format("by {}, at {}", library, place_text(lines));
  if (!lines.own.empty() && lines.own != lines.innermost && !lines.innermost.starts_with('/'))
    lines.innermost.resize(std::min(lines.innermost.size(), lines.innermost.find_first_of("/:")));
  return "at " + place_text(lines);
}

// It is empty if the first call was not seen.
std::string driver_start_text(const Series& process, bool exactly) {
  const auto* run = typical_start(process);
  if (run == nullptr || !run->start.evidence || !run->start.evidence->driver_start) return {};
  const auto& start = *run->start.evidence->driver_start;
  const auto title = api_named(process.backend).title;
  return fmt::format("{} was first called after {}, {}.", title.empty() ? "A driver" : title,
                     format_duration(start.at), caller_text(process, start, exactly));
}

// It is empty if little followed the start.
std::string afterwards_text(const Series& process) {
  const auto& start = typical_start(process)->start;
  const double after = seconds_in(start.account_after_ready());
  if (after <= 0 || after < trace_tuning::shown_share_after_ready * seconds_in(start.account()))
    return {};
  return fmt::format("After its start, {} was watched for another {}.{}", process.condition.program,
                     format_duration(after), where_it_went(start.account_after_ready()));
}

Document process_account(const Series& process, const Sample& run, std::size_t most_rows) {
  const auto& start = run.start;
  if (most_rows == 0) return {overlap_paragraph(run)};
  Document document{parts_table(start_heading, start.account(), most_rows, start.process),
                    Paragraph{driver_start_text(process, true)}, overlap_paragraph(run),
                    Paragraph{afterwards_text(process)}};
  if (seconds_in(start.account_after_ready()) >=
      trace_tuning::large_share_after_ready * seconds_in(start.account()))
    document.emplace_back(parts_table("Part after the start", start.account_after_ready(),
                                      most_rows * 2 / 3, start.process));
  return document;
}

// The path has told where their time went, as far as anything waited for it.
Paragraph workers_paragraph(const LikeProcesses& workers) {
  Values ready;
  for (const auto* process : workers.members) {
    const auto* run = typical_start(*process);
    if (run != nullptr && run->start.ready_seconds) ready.push_back(*run->start.ready_seconds);
  }
  Strings sentences{driver_start_text(workers.first(), true)};
  std::erase(sentences, "");
  if (!ready.empty()) {
    const auto count = workers.members.size();
    sentences.insert(
        sentences.begin(),
        fmt::format("{}a first kernel was launched {} after the process began.",
                    ready.size() == count ? "" : fmt::format("in {} of them, ", ready.size()),
                    time_range(std::ranges::min(ready), std::ranges::max(ready))));
  }
  return {sentences.empty() ? "" : fmt::format("{}: {}", workers.label(), join(sentences, " "))};
}

void add_account_bar(BarChart& chart, const std::string& label, const StartupParts& parts) {
  if (parts.empty()) return;
  auto& bar = chart.bars.emplace_back(BarChart::Bar{label});
  for (const char* kind : startup_kind::all) bar.seconds.push_back(seconds_in(parts, kind));
}

}  // namespace

const Sample* typical_start(const Series& process) {
  auto runs = runs_to_show(process);
  std::erase_if(runs, [](const Sample* run) { return run->start.account().empty(); });
  sort_by(runs, [](const Sample* run) { return seconds_in(run->start.account()); });
  return runs.empty() ? nullptr : runs[(runs.size() - 1) / 2];
}

std::string largest_kinds(const StartupParts& parts) {
  constexpr std::size_t most_kinds = 4;
  Strings kinds;
  double left = trace_tuning::share_in_sentence * seconds_in(parts);
  for (const auto& kind : merged_parts(parts, false)) {
    if (left <= 0 || kinds.size() == most_kinds) break;
    left -= kind.seconds;
    kinds.push_back(fmt::format("{} ({}{})", kind_title(kind.kind), format_duration(kind.seconds),
                                largest_part_text(parts, kind)));
  }
  return spoken_list(kinds);
}

std::string where_it_went(const StartupParts& parts) {
  return seconds_in(parts) > 0 ? " Most of that went to " + largest_kinds(parts) + "." : "";
}

LeadingStart leading_start(const Record& record) {
  for (const auto& process : record.series) {
    if (const auto* run = typical_start(process)) return {&process, run};
  }
  return {};
}

Table largest_parts_table(const Record& record, std::size_t most_rows) {
  const auto [process, run] = leading_start(record);
  if (run == nullptr || most_rows == 0) return {};
  return parts_table(start_heading, run->start.account(), most_rows, run->start.process);
}

Paragraph start_remarks(const Record& record, const std::vector<LikeProcesses>& groups,
                        bool has_room) {
  const auto [leader, run] = leading_start(record);
  if (run == nullptr) return {};
  Strings sentences;
  for (const auto& like : groups) {
    const auto text = driver_start_text(like.first(), false);
    if (text.empty() || contains(sentences, text)) continue;
    if (like.first().condition.program == leader->condition.program) {
      sentences.insert(sentences.begin(), text);
    } else {
      sentences.push_back(fmt::format("In {}, {}", like.label(), text));
    }
  }
  if (has_room) sentences.insert(sentences.end(), {queue_sentence(*run), afterwards_text(*leader)});
  std::erase(sentences, "");
  return {join(sentences, " ")};
}

Table kinds_table(const Sample& run, std::size_t most_rows) {
  const std::string ending = "ending the process";
  auto table = table_of("", {"What is left, in one traced run"}, {"Time"}, {"Largest part"});
  const auto with_process = [&](const StartupPart& part) {
    const bool is_own = part.process.empty() || part.process == run.start.process;
    return is_own ? part.name : fmt::format("{} ({})", part.name, part.process);
  };
  auto parts = merged_parts(run.start.account(), true);
  // This wait is not the program's own, as the others are.
  for (auto& part : parts) {
    if (part.name == cleanup_at_exit) part = {ending, "", part.seconds};
  }
  for (const auto& kind : merged_parts(parts, false)) {
    if (table.rows.size() == most_rows ||
        kind.seconds < trace_tuning::least_share_of_kind * seconds_in(parts))
      break;
    const auto largest = std::ranges::find_if(parts, [&](const StartupPart& part) {
      return part.kind == kind.kind && part.name != smaller_parts;
    });
    table.rows.push_back({.cells = {{kind_title(kind.kind)},
                                    {format_duration(kind.seconds)},
                                    {largest == parts.end() ? "" : with_process(*largest)}}});
  }
  return table;
}

Document startup_view(const Record& record, bool whole) {
  constexpr std::size_t all_rows = 1000;
  constexpr std::size_t most_tables = 3;
  Document document;
  BarChart chart{"Where the whole time went", {startup_kind::all.begin(), startup_kind::all.end()}};
  std::size_t shown = 0;
  const Sample* job = nullptr;
  for (const auto& like : like_processes(record, whole)) {
    const auto& process = like.first();
    const auto* run = typical_start(process);
    if (run == nullptr) continue;
    if (!whole && (job != nullptr || like.members.size() > 1)) {
      document.emplace_back(workers_paragraph(like));
      continue;
    }
    if (!run->start.path.empty()) job = run;
    // The report's answer has this sentence for the first process.
    if (&process != leading_start(record).process) {
      document.emplace_back(
          Paragraph{ready_sentence(record, process, *run) + where_it_went(run->start.account()),
                    Tone::strong});
    }
    const auto rows = shown++ < most_tables ? usual_rows : 0;
    append(document, process_account(process, *run, whole ? all_rows : rows));
    add_account_bar(
        chart,
        process.condition.program + (run->start.ready_seconds ? ": until ready" : ": never ready"),
        run->start.account());
    add_account_bar(chart, process.condition.program + ": afterwards",
                    run->start.account_after_ready());
  }
  if (!document.empty()) document.insert(document.begin(), chart);
  if (job != nullptr) document.insert(document.begin() + 1, lane_chart(*job));
  return document;
}

}  // namespace gpulife
