#include <fmt/core.h>

#include <algorithm>

#include "features/probe/episodes.hpp"
#include "features/probe/views/probe_sections.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_episodes_shown = 12;

Row launches_row(const Record& record, const Series& series, double gap,
                 std::optional<double> clock) {
  const auto count = pooled_count(series, {observed::launch, 0, gap});
  const bool is_reference = series.condition.workload == workload::idle_gaps;
  const std::string when = is_reference ? "before a gap" : "back to back";
  Row row{probed_heading(record, series),
          {{gap == 0 ? when : "after " + format_duration(gap)}, {std::to_string(count)}}};
  for (const char* name : {observed::launch, observed::on_device}) {
    for (const double fraction : {0.5, 0.99, 1.0}) {
      const bool too_few = fraction == 0.99 && count < 100;
      row.cells.push_back(too_few ? time_cell({})
                                  : time_cell(pooled_quantile(series, {name, 0, gap}, fraction)));
    }
  }
  row.cells.push_back({clock ? fmt::format("{:.0f} MHz", *clock) : "-"});
  return row;
}

std::optional<double> typical_clock(const Series& series) {
  double sum = 0;
  double seconds = 0;
  for (const auto& period : launch_periods_of(series)) {
    if (!period.state || !period.state->clock_mhz) continue;
    sum += *period.state->clock_mhz * period.seconds;
    seconds += period.seconds;
  }
  return seconds > 0 ? std::optional(sum / seconds) : std::nullopt;
}

void add_launch_rows(const Record& record, const Series& series, Table& table) {
  for (const auto& timing : timings_named(series, observed::launch)) {
    const double gap = timing.quantity.gap_seconds;
    const auto after_gap = pooled_quantile(series, {observed::clock, 0, gap}, 0.5);
    table.rows.push_back(
        launches_row(record, series, gap, gap == 0 ? typical_clock(series) : after_gap));
  }
  if (first_failure(series) != nullptr)
    table.rows.push_back(probed_row(record, series, {{series.condition.workload}}));
}

void add_episode_rows(const Series& series, const Jitter& jitter, Table& table) {
  auto shown = jitter.episodes;
  sort_descending_by(shown, [](const Episode& each) {
    return std::pair(each.sustained, each.sustained ? each.seconds : each.worst_seconds);
  });
  shown.resize(std::min(shown.size(), most_episodes_shown));
  sort_by(shown, &Episode::begin);
  const auto heading = "Slow episodes: " + probed_title(series);
  for (const auto& episode : shown) {
    const std::string nothing = jitter.has_readings ? "no suspect" : "not known";
    table.rows.push_back({heading,
                          {{time_of_day(episode.begin)},
                           {episode.sustained ? format_duration(episode.seconds) : "spike"},
                           {episode.sustained ? format_duration(episode.host_seconds) : "-"},
                           {format_duration(episode.worst_seconds)},
                           {episode.suspects.empty() ? nothing : join(episode.suspects, ", "), "",
                            episode.sustained ? Tone::warning : Tone::plain}}});
  }
  if (shown.empty()) return;
  const auto more = jitter.episodes.size() - shown.size();
  auto last_line = more == 0 ? "" : fmt::format("And {} smaller ones. ", more);
  last_line += jitter.period ? "They come every " + format_duration(*jitter.period) + "."
                             : "No period was found.";
  table.rows.push_back({heading, {}, {last_line, "", Tone::faint}});
}

// Empty if this is no watch.
std::string span_text(const Record& record, const Series& series) {
  const auto wanted = parse_number(fact(record.settings, setting_key::duration_seconds));
  const auto periods = launch_periods_of(series);
  if (!wanted || *wanted <= 0 || periods.empty()) return {};
  const double share = (periods.back().end() - periods.front().begin) / *wanted;
  return fmt::format("Watched from {} to {}{}.", time_of_day(periods.front().begin),
                     time_of_day(periods.back().end()),
                     record.interrupted || first_failure(series) != nullptr
                         ? ", " + format_percent(std::min(1.0, share)) + " of the time asked for"
                         : "");
}

Plot launches_plot(const Series& series, const Jitter& jitter) {
  Curve host{"on the host"};
  Curve device{"on the device"};
  Curve worst{.label = "worst of an episode", .joined = false, .alarming = true};
  for (const auto& period : launch_periods_of(series)) {
    for (const double at : {period.begin, period.end()}) {
      host.points.push_back({at, period.host_seconds});
      device.points.push_back({at, period.device_seconds});
    }
  }
  for (const auto& episode : jitter.episodes)
    worst.points.push_back(
        {episode.begin + episode.seconds / 2, episode.worst_seconds, join(episode.suspects, ", ")});
  return {"A launch over time: " + probed_title(series),
          {"UTC", Scale::unix_time},
          {"Time", Scale::seconds},
          {host, device, worst}};
}

}  // namespace

ProbeSection jitter_section(const Record& record) {
  auto launches =
      table_of("Device", {"Launched"},
               {"n", "Host median", "p99", "worst", "Device median", "p99", "worst", "Clock"});
  auto episodes = table_of("Device", {"Began"}, {"Lasted", "Typical", "Worst"}, {"Meanwhile"});
  ProbeSection section;
  Document plots;
  for (const auto& series : record.series) {
    const auto& name = series.condition.workload;
    if (series.devices.empty() || (name != workload::jitter && name != workload::idle_gaps))
      continue;
    add_launch_rows(record, series, launches);
    const auto worst = pooled_quantile(series, {observed::launch}, 1);
    if (name != workload::jitter || !worst) continue;
    section.blocks.emplace_back(Paragraph{span_text(record, series)});
    const auto jitter = jitter_of(series);
    add_episode_rows(series, jitter, episodes);
    plots.emplace_back(launches_plot(series, jitter));
    if (!section.answer.empty()) continue;
    section.answer =
        fmt::format("On {} a launch takes {}, and the worst of {} took {}.", probed_title(series),
                    format_duration(Timing{&series, {observed::launch}}.median()),
                    pooled_count(series, {observed::launch}), format_duration(*worst));
  }
  if (!launches.rows.empty()) append(section.blocks, {launches, episodes});
  append(section.blocks, std::move(plots));
  return section;
}

}  // namespace gpulife
