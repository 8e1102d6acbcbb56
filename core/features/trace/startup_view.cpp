#include "features/trace/startup_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compare/summaries/trace_summary.hpp"
#include "features/trace/job_view.hpp"
#include "findings/trace_tuning.hpp"
#include "record/facts/vendor_names.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

using StartupParts = std::vector<StartupPart>;

constexpr std::size_t usual_rows = 12;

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

// The largest kinds, until they make up nine tenths.
std::string where_it_went(const StartupParts& parts) {
  constexpr std::size_t most_kinds = 4;
  Strings kinds;
  double left = trace_tuning::share_in_sentence * seconds_in(parts);
  for (const auto& kind : merged_parts(parts, false)) {
    if (left <= 0 || kinds.size() == most_kinds) break;
    left -= kind.seconds;
    kinds.push_back(fmt::format("{} ({})", kind_title(kind.kind), format_duration(kind.seconds)));
  }
  return kinds.empty() ? "" : " Most of that went to " + spoken_list(kinds) + ".";
}

std::string ready_text(const Series& process, const Sample& run) {
  if (run.metrics.contains(metric_key::ready_not_seen)) return "was not seen to launch a kernel in";
  if (!run.start.ready_seconds && run.ok()) return "launched no kernel, and was last seen after";
  if (!run.start.ready_seconds) return "was not ready when it was last seen, after";
  if (run.start.ready_event == ready_event::exit) return "ended after";
  if (run.start.ready_event == ready_event::output) return "printed the awaited line after";
  if (run.start.ready_event == ready_event::http) return "answered as ready after";
  if (run.start.ready_event == ready_event::port) return "opened its port after";
  if (run.start.ready_event != ready_event::first_kernel) return "was ready after";
  if (traced_metric(process, metric_key::first_launch) > 0)
    return "launched its first kernel after";
  return "saw another process launch the first kernel after";
}

void erase_column(Table& table, std::size_t column) {
  const auto offset = static_cast<std::ptrdiff_t>(column);
  table.headings.erase(table.headings.begin() + offset);
  for (auto& row : table.rows) row.cells.erase(row.cells.begin() + offset);
}

// `own` is the title of the process whose account it is.
Table parts_table(const std::string& heading, const StartupParts& parts, std::size_t most_rows,
                  const std::string& own) {
  bool names_processes = false;
  auto table = table_of("", {heading, "Name", "Process"}, {"Time", "Share", "Each worker"});
  const double whole = seconds_in(parts);
  if (whole <= 0) return table;
  const auto add = [&](const std::string& kind, const std::string& name, double seconds, Tone tone,
                       const StartupPart& part = {}) {
    const auto& workers = part.workers;
    names_processes |= !part.process.empty() && part.process != own;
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
        part.seconds < trace_tuning::least_listed_share * whole &&
        (most_rows <= usual_rows || part.seconds < trace_tuning::least_detailed_seconds);
    if (table.rows.size() >= most_rows || is_small || part.name == smaller_parts) {
      rest.push_back(part);
    } else {
      add(part.kind, part_title(part), part.seconds, Tone::plain, part);
    }
  }
  if (!rest.empty()) add("", "all smaller parts", seconds_in(rest), Tone::faint);
  if (const double seconds = seconds_in(parts, startup_kind::unexplained); seconds > 0)
    add("", "not explained", seconds,
        seconds > trace_tuning::notable_unexplained_share * whole ? Tone::warning : Tone::faint);
  if (std::ranges::all_of(table.rows, [](const Row& row) { return row.cells.back().text.empty(); }))
    erase_column(table, table.headings.size() - 1);
  if (!names_processes) erase_column(table, 2);
  return table;
}

std::string driver_start_text(const Series& process, const DriverStart& start) {
  const auto title = api_named(process.backend).title;
  auto text = fmt::format("{} was first called after {}, by {}", title.empty() ? "A driver" : title,
                          format_duration(start.at),
                          start.library.empty() ? process.condition.program : start.library);
  if (!start.python_line.empty()) text += " from " + start.python_line;
  if (!start.program_line.empty() && start.program_line != start.python_line)
    text += ", which " + start.program_line + " led to";
  return text + ".";
}

Document process_account(const Series& process, const Sample& run, std::size_t most_rows) {
  Document document{
      Paragraph{ready_sentence(process, run) + where_it_went(run.start.account()), Tone::strong}};
  if (most_rows > 0)
    document.emplace_back(parts_table("Start", run.start.account(), most_rows, run.start.process));
  if (const auto& evidence = run.start.evidence) {
    auto sentences = evidence->unobserved;
    if (evidence->driver_start && most_rows > 0)
      sentences.insert(sentences.begin(), driver_start_text(process, *evidence->driver_start));
    append(document, {Paragraph{join(sentences, " ")}, overlap_paragraph(run)});
  }
  const double after = seconds_in(run.start.account_after_ready());
  if (most_rows == 0 ||
      after < trace_tuning::shown_share_after_ready * seconds_in(run.start.account()) || after <= 0)
    return document;
  document.emplace_back(Paragraph{fmt::format("After that, {} was watched for another {}.{}",
                                              process.condition.program, format_duration(after),
                                              where_it_went(run.start.account_after_ready()))});
  if (after >= trace_tuning::large_share_after_ready * seconds_in(run.start.account()))
    document.emplace_back(parts_table("Afterwards", run.start.account_after_ready(),
                                      most_rows * 2 / 3, run.start.process));
  return document;
}

// The path has told where their time went, as far as anything waited for it.
Paragraph workers_paragraph(const LikeProcesses& workers) {
  const auto& first = *typical_start(workers.first());
  Values ready;
  Strings sentences;
  for (const auto* process : workers.members) {
    const auto* run = typical_start(*process);
    if (run == nullptr) continue;
    if (run->start.ready_seconds) ready.push_back(*run->start.ready_seconds);
    if (!run->start.evidence) continue;
    for (const auto& sentence : run->start.evidence->unobserved) add_once(sentences, sentence);
  }
  if (first.start.evidence && first.start.evidence->driver_start)
    sentences.insert(sentences.begin(),
                     driver_start_text(workers.first(), *first.start.evidence->driver_start));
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

std::string ready_sentence(const Series& process, const Sample& run) {
  return fmt::format(
      "{} {} {}{}.", process.condition.program, ready_text(process, run),
      format_duration(run.start.ready_seconds.value_or(seconds_in(run.start.account()))),
      runs_to_show(process).size() > 1 ? " in its median run" : "");
}

Table owners_table(const Sample& run) {
  const std::string ending = "ending the process";
  const std::map<std::string, std::string> owners{
      {startup_kind::driver, "the driver's"},    {startup_kind::import, "the packages'"},
      {startup_kind::bytecode, "Python's"},      {startup_kind::library, "the libraries'"},
      {startup_kind::read, "the file system's"}, {startup_kind::compile, "the compilers'"},
      {startup_kind::child, "the program's"},    {startup_kind::wait, "the program's"},
      {startup_kind::tracer, "gpulife's"},       {startup_kind::cpu, "the program's"},
      {ending, "Linux's and the driver's"}};
  auto table =
      table_of("", {"What is left, in one traced run"}, {"Time"}, {"Whose", "Largest part"});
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
    if (kind.seconds < trace_tuning::least_share_of_kind * seconds_in(parts)) break;
    const auto largest = std::ranges::find_if(parts, [&](const StartupPart& part) {
      return part.kind == kind.kind && part.name != smaller_parts;
    });
    table.rows.push_back({.cells = {{kind_title(kind.kind)},
                                    {format_duration(kind.seconds)},
                                    {fact(owners, kind.kind)},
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
    const auto rows = shown++ < most_tables ? usual_rows : 0;
    append(document, process_account(process, *run, whole ? all_rows : rows));
    add_account_bar(
        chart,
        process.condition.program + (run->start.ready_seconds ? ": until ready" : ": never ready"),
        run->start.account());
    add_account_bar(chart, process.condition.program + ": afterwards",
                    run->start.account_after_ready());
  }
  if (!document.empty()) document.insert(document.begin() + 1, chart);
  if (job != nullptr) document.insert(document.begin() + 2, lane_chart(*job));
  return document;
}

}  // namespace gpulife
