#include "features/doctor/doctor_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "features/doctor/rules/doctor_rules.hpp"
#include "features/probe/public.hpp"
#include "features/run/public.hpp"
#include "findings/clean_start/verdict.hpp"
#include "findings/driver_chain.hpp"
#include "record/json/record_json.hpp"
#include "record/note_kind.hpp"
#include "record/text/series_text.hpp"
#include "report/findings_view.hpp"
#include "report/screen.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

Row sink_row(const std::string& what, double seconds, double whole, Tone tone = Tone::plain) {
  return {.cells = {{""},
                    {format_duration(seconds), "", tone},
                    {format_percent(seconds / whole), "", tone},
                    {what, "", tone}}};
}

void add_step_rows(const StepAttribution& step, Table& table) {
  table.rows.push_back(
      {.cells = {{std::string(name_of(step.step))},
                 {format_duration(step.seconds)},
                 {""},
                 {fmt::format("user {}, system {}, waiting {}", format_duration(step.shares.user),
                              format_duration(step.shares.system),
                              format_duration(step.shares.waiting))}}});
  if (step.step == Step::exit) {
    table.rows.push_back(sink_row("exit handlers and the kernel's teardown, which cannot be split",
                                  step.seconds, step.seconds, Tone::faint));
    return;
  }
  for (const auto& sink : step.sinks)
    table.rows.push_back(sink_row(sink.what, sink.seconds, step.seconds));
  if (step.unexplained >= 0.0005 * step.seconds)
    table.rows.push_back(sink_row("not explained", step.unexplained, step.seconds, Tone::faint));
  for (const auto& sink : step.background) {
    table.rows.push_back({.cells = {{""},
                                    {format_duration(sink.seconds)},
                                    {""},
                                    {"meanwhile on other threads: " + sink.what}}});
  }
}

Table attribution_table(const Evidence& evidence) {
  Table table{.group_heading = "Where",
              .headings = {{"Step", false}, {"Time"}, {"Share"}, {"Spent in", false}}};
  for (const auto* overview : evidence.measured()) {
    const auto first = table.rows.size();
    for (const auto& step : evidence.attribution_of(*overview)) add_step_rows(step, table);
    for (auto i = first; i < table.rows.size(); ++i)
      table.rows[i].group = "Where the time goes: " + series_name(*overview);
  }
  return table;
}

// The largest thing that is known to take the step's time.
std::string largest_part(const StepAttribution& step) {
  const auto share = [&](double seconds, const std::string& what) {
    return format_percent(std::min(1.0, seconds / step.seconds)) + " " + what;
  };
  if (!step.sinks.empty()) return share(step.sinks[0].seconds, step.sinks[0].what);
  const auto [seconds, what] =
      std::max<std::pair<double, std::string>>({{step.shares.user, "user time"},
                                                {step.shares.system, "system time"},
                                                {step.shares.waiting, "waiting"}});
  return seconds > 0 ? share(seconds, what) : "not measured";
}

// One row for each slow step, from the API in which it is slowest.
Table slow_steps_table(const Evidence& evidence) {
  std::map<Step, std::pair<double, Row>> slowest;
  for (const auto* overview : evidence.measured()) {
    for (const auto& step : evidence.attribution_of(*overview)) {
      if (step.seconds <= slowest[step.step].first) continue;
      slowest[step.step] = {step.seconds,
                            {.cells = {{std::string(name_of(step.step))},
                                       {backend_title(overview->backend)},
                                       {format_duration(step.seconds)},
                                       {largest_part(step)}}}};
    }
  }
  auto table = table_of("", {"Slow step", "API"}, {"Time"}, {"Where the time goes"});
  for (auto& [step, row] : slowest) table.rows.push_back(std::move(row.second));
  return table;
}

Strings gpus_alone(const Record& record) {
  Strings results;
  for (const auto& series : record.series) {
    if (series.trial != trial_kind::gpu_alone) continue;
    const auto total = median_of(series, Column::total);
    if (series.devices.empty()) {
      results.push_back(fact(series.facts, fact_key::visible_alone_by) + " " + status_of(series));
    } else {
      const bool timed = total && first_failure(series) == nullptr;
      results.push_back(device_title(series.devices[0]) + " " +
                        (timed ? format_duration(*total) : status_of(series)));
    }
  }
  return results;
}

Strings drivers_alone(const Record& record) {
  Strings results;
  for (const auto& backend : record.backends) {
    for (const auto& driver : backend.drivers) {
      if (!driver.alone) continue;
      const auto seconds = seconds_of(*driver.alone, Step::discovery);
      results.push_back(driver.name + " " +
                        (seconds ? format_duration(*seconds) : driver.alone->status));
    }
  }
  return results;
}

List trials_list(const Evidence& evidence) {
  List list{.title = "Trials"};
  const auto add_results = [&](const std::string& lead, const Strings& results) {
    if (!results.empty()) list.items.push_back({lead + join(results, ", ") + "."});
  };
  add_results("Each GPU alone: ", gpus_alone(evidence.record()));
  add_results("Discovery with each driver alone: ", drivers_alone(evidence.record()));
  for (const auto& series : evidence.record().series) {
    if (!leaves_something_out(series.trial) || series.paired_with) continue;
    list.items.push_back({fmt::format("{} with {}: {}.", backend_title(series.backend),
                                      what_if_title(series), status_of(series))});
  }
  for (const auto& search : evidence.record().clean_starts) {
    // A failure's finding says that it came again, unless its cause is known anyway.
    if (search.is_about_speed() || search.result != clean_result::same)
      list.items.push_back({result_text(search)});
  }
  for (const auto& what_if : evidence.what_ifs()) list.items.push_back({what_if.outcome_text()});
  return list;
}

// What was left out, and all that the table, `list` and `check` would remark on.
List doctor_notes(const Record& record) {
  auto notes = lifecycle_notes({&record, 1});
  notes.add(probe_omissions(record));
  notes.add(unusable_parts(record));
  for (const auto* key :
       {setting_key::caller_low_limit, setting_key::caller_home, setting_key::caller_path}) {
    if (record.settings.contains(key))
      notes.add({"In your environment, " + record.settings.at(key) + "."});
  }
  return notes;
}

Document full_view(const Record& record, bool steps) {
  Document document{doctor_headline(record)};
  append(document, findings_view(record));
  append(document, lifecycle_section({&record, 1}, steps));
  const Evidence evidence(record);
  document.emplace_back(attribution_table(evidence));
  append(document, probe_sections(record));
  append(document, {trials_list(evidence), doctor_notes(record)});
  return document;
}

// Of the notes on things that were skipped for one reason, only the first is told in full.
Record with_gaps_counted(Record record) {
  const auto all = std::exchange(record.notes, {});
  Strings told;
  for (const auto& note : all) {
    const auto* kind = NoteKind::of(note);
    const auto others = static_cast<std::size_t>(std::ranges::count(all, note.id, &Note::id) - 1);
    if (kind == nullptr || !kind->tells_of_gap() || others == 0) {
      record.notes.push_back(note);
    } else if (!contains(told, note.id)) {
      told.push_back(note.id);
      record.notes.push_back(
          {.saved_text =
               text_of(note) + " " + steps_hint(counted(others, "more note") + " like this")});
    }
  }
  return record;
}

// Where it is too long for one screen, more and more of the info findings are cut short.
Document brief_view(const Record& record) {
  const auto headline = doctor_headline(record);
  auto rest = brief_lifecycle_section(record);
  append(rest, {slow_steps_table(Evidence(record)), doctor_notes(with_gaps_counted(record)),
                Paragraph{steps_hint("each finding's evidence and fix, the trials, and all times"),
                          Tone::faint}});
  const bool has_problem = std::ranges::count(record.findings, severity::info, &Finding::severity) <
                           std::ssize(record.findings);
  return fit_to_screen(record.findings.size(), has_problem ? 0 : 1, [&](std::size_t most_info) {
    Document document{headline};
    append(document, brief_findings_view(record, most_info));
    append(document, rest);
    return document;
  });
}

Rows finding_rows(const Record& record) {
  Rows rows{{"machine", "id", "severity", "confirmed", "seconds_lost", "summary", "evidence", "fix",
             "needs_root", "cost"}};
  for (const auto& finding : record.findings) {
    rows.cells.push_back({record.node.name, finding.id, finding.severity,
                          finding.confirmed ? "true" : "false", number_cell(finding.seconds_lost),
                          finding.summary, join(finding.evidence, " "), whole_fix(finding),
                          finding.needs_root ? "true" : "false", finding.cost});
  }
  return rows;
}

// "only 1 of 4 GPUs was tried"; empty if every GPU that an API listed gave a sample through some
// API.
std::string untried_gpus(const Record& record) {
  const auto identity = [](const Device& gpu) {
    if (!gpu.pci.empty() && !gpu.facts.contains("partition")) return gpu.pci;
    return gpu.uuid.empty() ? fmt::format("{} {}", gpu.name, gpu.index) : gpu.uuid;
  };
  Strings listed;
  for (const auto& backend : record.backends) {
    for (const auto& platform : backend.platforms) {
      for (const auto& device : platform.devices) {
        if (!device.is_cpu()) add_once(listed, identity(device));
      }
    }
  }
  auto untried = listed;
  for (const auto& series : record.series) {
    for (const auto& device : series.devices) {
      if (std::ranges::any_of(series.samples, &Sample::ok)) std::erase(untried, identity(device));
    }
  }
  if (untried.empty()) return {};
  return fmt::format("{} of {} {} not tried", untried.size(), counted(listed.size(), "GPU"),
                     untried.size() == 1 ? "was" : "were");
}

}  // namespace

Paragraph doctor_headline(const Record& record) {
  const auto if_found = [&](const char* id, const char* clause) {
    return std::ranges::count(record.findings, id, &Finding::id) > 0 ? clause : "";
  };
  auto headline = findings_headline(
      record, {record.settings.contains(setting_key::cpu_wanted) ? "" : untried_gpus(record),
               probe_reservation(record),
               if_found(start_spikes_id, "some starts took far longer than the rest"),
               if_found(first_start_slow_id, "the first start was slow"),
               if_found(driver_contended_id, "starts may be waiting for another process")});
  if (std::ranges::count(record.findings, severity::info, &Finding::severity) <
      std::ssize(record.findings))
    return headline;
  // One API may reach a GPU that another cannot. That is no all-clear for the other's programs.
  const Evidence evidence(record);
  for (const auto& finding : record.findings) {
    if (broken_links(evidence, finding.id).empty()) continue;
    return {finding.summary + " " +
                (headline.tone == Tone::good ? "No other problem was found." : headline.text),
            Tone::warning};
  }
  return headline;
}

Report doctor_report(const Record& record, const Layout& layout) {
  return {.document =
              [&, layout] {
                // Whoever asks for the probes wants their tables, which no screen holds.
                const bool in_full = layout.in_full() ||
                                     std::ranges::any_of(record.series, [](const Series& series) {
                                       return is_probe(series);
                                     });
                return in_full ? full_view(record, layout.steps) : brief_view(record);
              },
          .rows = [&] { return finding_rows(record); },
          .json = [&] { return to_json(record); },
          .answer = [&] { return Document{doctor_notes(record)}; },
          .parts_with_answer = {Part::document, Part::json}};
}

}  // namespace gpulife
