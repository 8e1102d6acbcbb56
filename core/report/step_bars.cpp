#include "report/step_bars.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/summary.hpp"
#include "report/cells.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_subjects = 24;
constexpr double least_visible_share = 0.01;

// Parts that are a sliver of every bar would only fill the legend.
void merge_slivers(BarChart& chart) {
  chart.parts.emplace_back("others");
  chart.columns.push_back(Column::total);
  for (auto& bar : chart.bars) bar.seconds.push_back(0);
  for (auto part = std::ssize(chart.parts) - 2; part >= 0; --part) {
    const auto shows = [&](const BarChart::Bar& bar) {
      return bar.seconds.begin()[part] > least_visible_share * bar.sum();
    };
    if (std::ranges::any_of(chart.bars, shows)) continue;
    chart.parts.erase(chart.parts.begin() + part);
    chart.columns.erase(chart.columns.begin() + part);
    for (auto& bar : chart.bars) {
      bar.seconds.back() += bar.seconds.begin()[part];
      bar.seconds.erase(bar.seconds.begin() + part);
    }
  }
}

// "Setup is load, discovery, context and queue. ..."
std::string steps_of_columns() {
  std::string text;
  for (const auto& column : stacked_columns()) {
    Strings steps;
    for (const Step step : all_steps) {
      if (Measure(column_of(step)) == column) steps.emplace_back(name_of(step));
    }
    if (steps[0] != lower(title_of(column)))
      text += fmt::format("{} is {}. ", title_of(column), spoken_list(steps));
  }
  return text + "The step spawn counts only in Total.";
}

bool has_only_columns(const Series& series) {
  return std::ranges::any_of(
      series.samples, [](const Sample& sample) { return !sample.table.column_seconds.empty(); });
}

}  // namespace

BarChart step_bars(const std::vector<LabelledSeries>& subjects) {
  std::vector<LabelledTimes> timed;
  for (const auto& [label, series] : subjects) {
    if (counted_samples(*series) == 0) continue;
    auto& times = timed.emplace_back(LabelledTimes{label, has_only_columns(*series)}).seconds;
    for (const Column column : all_columns) {
      if (const auto seconds = median_of(*series, column)) times[column] = *seconds;
    }
    for (const Step step : all_steps) times[step] = median_of(*series, step).value_or(0);
  }
  return step_bars(std::move(timed));
}

BarChart step_bars(std::vector<LabelledTimes> timed) {
  const auto excerpt = timed.size() > most_subjects
                           ? fmt::format(" (the first {} of {})", most_subjects, timed.size())
                           : "";
  timed.resize(std::min(timed.size(), most_subjects));
  const bool by_column = std::ranges::any_of(timed, &LabelledTimes::has_only_columns);
  const auto measures =
      by_column ? stacked_columns() : Measures(all_steps.begin(), all_steps.end());
  BarChart chart{fmt::format("Median time of each {}{}", by_column ? "column" : "step", excerpt),
                 titles_of(measures)};
  for (const auto& measure : measures) {
    const auto* step = std::get_if<Step>(&measure);
    chart.columns.push_back(step == nullptr ? std::get<Column>(measure) : column_of(*step));
  }
  if (!by_column) chart.footnote = steps_of_columns();
  for (auto& [label, only_columns, seconds] : timed) {
    // Medians do not add up, so the figure at the end is the table's.
    const auto total = seconds.find(Column::total);
    chart.bars.push_back(
        {label, {}, total == seconds.end() ? "" : "Total " + format_duration(total->second)});
    for (const auto& measure : measures) chart.bars.back().seconds.push_back(seconds[measure]);
  }
  merge_slivers(chart);
  return chart;
}

}  // namespace gpulife
