#include "features/trace/job_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compare/summaries/trace_summary.hpp"
#include "features/trace/job_tuning.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

bool are_like(const Series& one, const Series& other) {
  const auto is_plain = [](const Series& series) {
    const auto is_usual = [&](const Sample& run) {
      return run.ok() && !run.start.process.empty() &&
             run.start.process == series.samples[0].start.process &&
             std::ranges::count(run.profile, "in-progress", &ProfileEntry::kind) == 0;
    };
    return !series.samples.empty() && std::ranges::all_of(series.samples, is_usual);
  };
  return is_plain(one) && is_plain(other) &&
         one.samples[0].start.process == other.samples[0].start.process &&
         one.backend == other.backend && one.platform == other.platform &&
         one.driver == other.driver &&
         std::ranges::equal(one.devices, other.devices, {}, &Device::name, &Device::name);
}

// Empty if a call that was alone shows that the others lost nothing.
std::string overlap_text(const OverlappingCall& overlap) {
  const auto& [processes, least, most] = overlap.spread;
  const auto seen = fmt::format("{} processes were in {} at the same time, and took {} each",
                                processes, overlap.call, time_range(least, most));
  const auto& margin = job_tuning::queued_call;
  if (overlap.alone_seconds) {
    if (!margin.is_exceeded(*overlap.alone_seconds, most)) return {};
    return fmt::format(
        "{}, against {} for a process that was alone in it. So they queued for the driver.", seen,
        format_duration(*overlap.alone_seconds));
  }
  return seen + (margin.is_exceeded(least, most) ? ". They may have queued for the driver." : ".");
}

}  // namespace

std::string LikeProcesses::label(std::size_t count) const {
  if (count == 1) return first().condition.program;
  auto title = first().samples[0].start.process;
  // As in "python3 (multiprocessing, 4 processes)".
  const bool has_brackets = title.ends_with(')');
  if (has_brackets) title.pop_back();
  return fmt::format("{}{}{} processes)", title, has_brackets ? ", " : " (", count);
}

Values LikeProcesses::seconds_of_each(Column column) const {
  Values times;
  for (const auto* series : members) {
    if (const auto seconds = traced_seconds(*series, column)) times.push_back(*seconds);
  }
  std::ranges::sort(times);
  return times;
}

std::optional<double> LikeProcesses::median_seconds(Column column) const {
  const auto times = seconds_of_each(column);
  return times.empty() ? std::nullopt : std::optional(median(times));
}

std::vector<LikeProcesses> like_processes(const Record& record, bool apart) {
  std::vector<LikeProcesses> groups;
  for (const auto& series : record.series) {
    const auto like = std::ranges::find_if(groups, [&](const LikeProcesses& group) {
      return !apart && &group.first() != record.series.data() && are_like(group.first(), series);
    });
    (like == groups.end() ? groups.emplace_back() : *like).members.push_back(&series);
  }
  return groups;
}

std::string time_range(double least_seconds, double most_seconds) {
  auto least = format_duration(least_seconds);
  auto most = format_duration(most_seconds);
  if (least == most) return most;
  const auto unit = most.substr(std::min(most.size(), most.find(' ')));
  if (least.ends_with(unit)) least.resize(least.size() - unit.size());
  return fmt::format("{} to {}", least, most);
}

Paragraph overlap_paragraph(const Sample& run) {
  if (!run.start.evidence) return {};
  Strings sentences;
  int most_unsure = 0;
  for (const auto& overlap : run.start.evidence->overlapping_calls) {
    const auto text = overlap_text(overlap);
    if (text.empty()) continue;
    sentences.push_back(text);
    if (!overlap.alone_seconds) most_unsure = std::max(most_unsure, overlap.spread.processes);
  }
  if (most_unsure > 0) {
    sentences.push_back(fmt::format(
        "To see how much of that was waiting for each other, compare 'gpulife run' with "
        "'gpulife run --processes {}'.",
        most_unsure));
  }
  return {join(sentences, " ")};
}

std::string queue_sentence(const Sample& run) {
  if (!run.start.evidence) return {};
  const OverlappingCall* longest = nullptr;
  for (const auto& overlap : run.start.evidence->overlapping_calls) {
    const double most = overlap.spread.most_seconds;
    // Without a call that was alone, like times do not rule a queue out.
    const bool may_have_queued =
        job_tuning::queued_call.is_exceeded(overlap.alone_seconds.value_or(0), most);
    if (may_have_queued && (longest == nullptr || most > longest->spread.most_seconds))
      longest = &overlap;
  }
  return longest == nullptr ? "" : overlap_text(*longest);
}

LaneChart lane_chart(const Sample& run) {
  LaneChart chart{.title = "The processes on one clock",
                  .parts = {startup_kind::all.begin(), startup_kind::all.end()},
                  .mark = "the path",
                  .footnote = "The start waited for the underlined parts. The others are pale."};
  std::map<std::string, int> namesakes;
  for (const auto& process : run.start.lanes) {
    auto& lane = chart.lanes.emplace_back(LaneChart::Lane{process.process});
    if (const int count = ++namesakes[process.process]; count > 1)
      lane.label += fmt::format(" #{}", count);
    for (const auto& period : process.periods) {
      add_once(chart.parts, period.kind);
      const auto part = std::ranges::find(chart.parts, period.kind) - chart.parts.begin();
      lane.periods.push_back(
          {static_cast<std::size_t>(part), period.at, period.seconds, period.on_path});
    }
  }
  return chart;
}

}  // namespace gpulife
