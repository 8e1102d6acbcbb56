#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "features/fleet/machines/machines_view.hpp"
#include "record/text/series_text.hpp"
#include "report/answer.hpp"
#include "report/cells.hpp"

namespace gpulife {
namespace {

Strings machines_in(const MachineRows& rows) {
  Strings names;
  for (const auto& row : rows) add_once(names, row.machine());
  return names;
}

// "5 times as long in Setup". The times follow it, so 5.07 need not be spelled out.
std::string times_as_long(const Change& change) {
  const double ratio = change.judgement.ratio;
  const bool is_nearly_whole = std::abs(std::round(ratio) - ratio) < 0.02 * ratio;
  return fmt::format("{} times as long in {}",
                     is_nearly_whole ? fmt::format("{:.0f}", ratio) : format_factor(ratio),
                     title_of(change.judgement.measure));
}

// Empty if no machine is much slower than another.
std::string slowest_sentence(const MachineRows& rows) {
  const auto rankings = rankings_of(rows);
  if (rankings.empty()) return {};
  const auto machines = machines_in(rows).size();
  const auto& [column, times, lead] = rankings[0];
  const auto on = [](const MachineTime& time) {
    return format_duration(time.seconds) + " on " + time.run->node();
  };
  std::string text;
  if (lead) {
    text =
        fmt::format("{} takes {} as {} ({} against {})", times[0].run->node(), times_as_long(*lead),
                    times.size() > 2 ? "the next slowest" : times[1].run->node(),
                    format_duration(times[0].seconds),
                    times.size() > 2 ? on(times[1]) : format_duration(times[1].seconds));
    const auto* second = rankings.size() > 1 ? &rankings[1] : nullptr;
    if (second != nullptr && second->lead && second->lead->node() == lead->node() &&
        second->times.size() == times.size())
      text += ", and " + times_as_long(*second->lead);
  } else {
    text = fmt::format("{} takes longest on {} ({}), against {}{}", title_of(column),
                       times[0].run->node(), format_duration(times[0].seconds),
                       times.size() > 2 ? on(times[1]) + " and only " : "", on(times.back()));
  }
  return text + (times.size() < machines
                     ? fmt::format(". Only {} machines have that column.", times.size())
                     : ".");
}

// Who adds a record to a table wants to know where it stands.
std::string own_place_sentence(const MachineRows& rows) {
  const auto rankings = rankings_of(rows);
  auto own = rows;
  std::erase_if(own, [](const MachineRow& row) { return row.record->is_table(); });
  if (own.size() != 1 || rankings.empty()) return {};
  const auto& times = rankings[0].times;
  const auto place = std::ranges::find(times, own[0].summary, &MachineTime::run);
  if (place == times.end() || place == times.begin() || times.size() < 3) return {};
  return fmt::format(
      "In {}, {} is quicker than {} of the other {} ({}). ", title_of(rankings[0].column),
      own[0].machine(),
      std::ranges::count_if(times, [&](auto& each) { return each.seconds > place->seconds; }),
      times.size() - 1, format_duration(place->seconds));
}

std::string work_text(const MachineRow& row) {
  const auto& series = *row.series;
  return with_commas({backend_title(series.backend), device_count_text(series),
                      series.gpus == 0 && row.work.on_cpu ? "CPU" : "",
                      with_commas(condition_labels(series.condition)),
                      row.record->kind == record_kind::check ? "health check" : ""});
}

// The one measured machine beside a table, if it did other work than the ranked rows; else null.
const MachineRow* unranked_own_row(const MachineTable& table) {
  const auto is_own = [](const MachineRow& row) { return !row.record->is_table(); };
  if (std::ranges::count_if(table.main, is_own) != 1) return nullptr;
  const auto& own = *std::ranges::find_if(table.main, is_own);
  return own.has_times() && own.work != table.usual_work ? &own : nullptr;
}

std::string work_or_default(const MachineRow& row) {
  return work_text(row).empty() ? "the default work" : work_text(row);
}

// It has no rank, so its time only stands beside the others' range.
std::string unranked_place_sentence(const MachineRow& own, const MachineRows& ranked) {
  auto text = fmt::format("{} is not ranked, because its work differs ({}). ", own.machine(),
                          work_or_default(own));
  const auto rankings = rankings_of(ranked);
  const auto* level = rankings.empty() ? nullptr : own.summary->level(rankings[0].column);
  if (level == nullptr) return text;
  const auto& times = rankings[0].times;
  return text + fmt::format("Its {} takes {}, and the others' {} to {}. ",
                            title_of(rankings[0].column), format_duration(level->median),
                            format_duration(times.back().seconds),
                            format_duration(times[0].seconds));
}

// Everything that makes the ranked rows less alike than the sentence might suggest.
Strings ranking_caveats(const MachineRows& rows) {
  std::set<std::string> backends;
  std::set<int> counts;
  Strings held;
  Strings checked;
  for (const auto& row : rows) {
    backends.insert(row.series->backend);
    counts.insert(row.series->gpus);
    if (had_other_process(*row.series)) add_once(held, row.machine());
    if (row.record->kind == record_kind::check) add_once(checked, row.machine());
  }
  Strings unknown;
  if (backends.size() > 1 && backends.erase("") > 0) unknown.emplace_back("which API");
  if (counts.size() > 1 && counts.erase(0) > 0) unknown.emplace_back("how many GPUs");
  Strings unlike;
  if (backends.size() > 1) unlike.emplace_back("different APIs");
  if (counts.size() > 1)
    unlike.emplace_back(rows[0].work.on_cpu ? "different numbers of devices"
                                            : "different numbers of GPUs");
  Strings texts;
  if (!unlike.empty()) texts.push_back("The machines used " + spoken_list(unlike) + ".");
  if (!unknown.empty())
    texts.push_back("The table does not say " + spoken_list(unknown, "or") + " its rows used.");
  if (!held.empty())
    texts.push_back("Another process was on the GPU of " + spoken_list(held) +
                    ", which can shorten Setup and Exit.");
  if (!checked.empty() && checked.size() < machines_in(rows).size())
    texts.push_back("The times of " + spoken_list(checked) +
                    " are from a health check, which has no warm-up.");
  if (machines_in(rows).size() < rows.size())
    texts.emplace_back("Where a machine has several rows, its slowest counts.");
  return texts;
}

// A failure is told even if its row is not shown.
Strings failure_sentences(const MachineTable& table) {
  std::set<std::string> measured;
  for (const auto& row : table.current) {
    if (row.has_times()) measured.insert(row.machine());
  }
  Strings failed;
  Strings critical;
  for (const auto& row : table.current) {
    if (!measured.contains(row.machine()) ||
        (row.series != nullptr && first_failure(*row.series) != nullptr)) {
      add_once(failed, row.machine());
    } else if (std::ranges::count(row.record->findings, severity::critical, &Finding::severity) >
               0) {
      add_once(critical, row.machine());
    }
  }
  std::erase_if(critical, [&](const std::string& name) { return contains(failed, name); });
  Strings sentences;
  if (!failed.empty())
    sentences.push_back("A measurement failed or is missing on " + spoken_list(failed) + ".");
  if (!critical.empty())
    sentences.push_back("There is a critical finding on " + spoken_list(critical) + ".");
  return sentences;
}

bool is_same_setting(const MachineRow& one, const MachineRow& other) {
  return one.series->backend == other.series->backend && one.series->gpus == other.series->gpus &&
         one.work == other.work &&
         (one.record->kind == record_kind::check) == (other.record->kind == record_kind::check);
}

}  // namespace

Paragraph machines_headline(const MachineTable& table) {
  MachineRows ranked;
  Strings left_out;
  const auto* unranked_own = unranked_own_row(table);
  for (const auto& row : table.main) {
    if (row.has_times() && row.work == table.usual_work) ranked.push_back(row);
    if (row.has_times() && row.work != table.usual_work && &row != unranked_own)
      add_once(left_out, fmt::format("{} ({})", row.machine(), work_or_default(row)));
  }
  Headline headline{failure_sentences(table)};
  if (machines_in(ranked).size() < 2) {
    headline.answer = "No two machines have times for the same work, so they are not ranked.";
    return headline.paragraph();
  }
  headline.answer = slowest_sentence(ranked);
  if (headline.answer.empty()) {
    headline.answer = fmt::format(
        "No ranked machine takes over {} times as long as another and over {} more, in any "
        "column that both have.",
        outlier_margin.ratio, format_duration(outlier_margin.seconds));
  }
  headline.answer.insert(0, unranked_own == nullptr
                                ? own_place_sentence(ranked)
                                : unranked_place_sentence(*unranked_own, ranked));
  auto& more = headline.caveats = ranking_caveats(ranked);
  const auto is_like_first = [&](const MachineRow& row) { return is_same_setting(row, ranked[0]); };
  if (table.current.size() > table.main.size() && std::ranges::all_of(ranked, is_like_first) &&
      !work_text(ranked[0]).empty())
    more.insert(more.begin(), "That is with " + work_text(ranked[0]) + ".");
  if (!left_out.empty())
    more.push_back("Not ranked, because the work differs: " + spoken_list(left_out) + ".");
  return headline.paragraph();
}

Strings slowest_in_other_rows(const MachineTable& table) {
  auto waiting = table.current;
  std::erase_if(waiting, [](const MachineRow& row) {
    return !row.has_times() || row.series->backend.empty();
  });
  const auto is_main = [&](const MachineRow& row) {
    return std::ranges::count(table.main, row.series, &MachineRow::series) > 0;
  };
  Strings texts;
  while (!waiting.empty()) {
    const auto first = waiting.front();
    const auto rest =
        std::stable_partition(waiting.begin(), waiting.end(),
                              [&](const MachineRow& row) { return is_same_setting(row, first); });
    const MachineRows like(waiting.begin(), rest);
    waiting.erase(waiting.begin(), rest);
    const auto sentence = slowest_sentence(like);
    if (sentence.empty() || std::ranges::all_of(like, is_main)) continue;
    texts.push_back(trim(
        fmt::format("{}: {} {}", work_text(first), sentence, join(ranking_caveats(like), " "))));
  }
  return texts;
}

Paragraph unnamed_rows_note(const RecordSummaries& rows, const RecordSummaries& others) {
  std::map<std::string, std::set<std::pair<std::string, int>>> settings;
  for (const auto* record : rows) {
    if (record->is_table() && !record->runs.empty() && record->runs[0].kind->backend.empty())
      settings[record->node];
  }
  for (const auto* record : others) {
    const auto known = settings.find(record->node);
    if (known == settings.end()) continue;
    for (const auto& run : record->runs) known->second.emplace(run.kind->backend, run.kind->gpus);
    if (known->second.size() < 2) continue;
    return {
        "The table does not say which API or how many GPUs its rows used, so a row may be set "
        "against other work. Choose with --gpus and --backend.",
        Tone::warning};
  }
  return {};
}

}  // namespace gpulife
