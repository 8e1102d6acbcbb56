#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compare/summaries/summary.hpp"
#include "features/run/lifecycle_view.hpp"
#include "record/facts/driver_version.hpp"
#include "record/series_key.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/step_bars.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_charts_of_a_kind = 4;

bool same_sweep(const Series& one, const Series& other) {
  return sweep_key(key_of(one)) == sweep_key(key_of(other)) && one.side == other.side &&
         one.gpus < other.gpus;
}

// As much as tells the series from the others on the page.
std::string subject_name(const Records& records, const Record& record, const Series& series) {
  auto name = with_commas({capitalised(series.side), series_name(series)});
  if (records.size() > 1)
    name = with_commas({record.node.name, record.label, name,
                        driver_text(driver_name(driver_of(record, series)))});
  name = with_commas({name, with_commas(condition_labels(series.condition))});
  return name.empty() ? record.node.name : name;
}

std::vector<LabelledSeries> subjects_in(const Records& records) {
  std::vector<LabelledSeries> subjects;
  for (const auto& record : records) {
    for (const auto& series : record.series) {
      subjects.push_back({subject_name(records, record, series), &series});
    }
  }
  return subjects;
}

Plot count_plot(const Sweep& sweep, const std::string& name) {
  constexpr double least_share = 0.03;
  const bool on_cpu = runs_on_cpu(*sweep.front());
  Plot plot{.title = fmt::format("Time against {} count: {}", on_cpu ? "device" : "GPU", name),
            .x = {on_cpu ? "CPU devices" : "GPUs"},
            .y = {"Median", Scale::seconds}};
  const double longest = median_of(*sweep.back(), Column::total).value_or(0);
  for (const Column column : all_columns) {
    Curve curve{.label = title_of(column), .column = column};
    bool visible = false;
    for (const auto* series : sweep) {
      const auto seconds = median_of(*series, column);
      if (seconds) curve.points.push_back({static_cast<double>(series->gpus), *seconds});
      visible |= seconds > least_share * longest;
    }
    if (visible) plot.curves.push_back(std::move(curve));
  }
  sort_descending_by(plot.curves, [](const Curve& curve) { return curve.points.back().y; });
  return plot;
}

SpreadChart samples_spread(const Series& series, const std::string& name) {
  SpreadChart chart{.title = "Spread of the samples: " + name};
  for (const Column column : all_columns)
    chart.strips.push_back({title_of(column), {values_of(series, column)}});
  return chart;
}

Paragraph times_in_words(const std::vector<LabelledSeries>& timed) {
  // Published tables have no Total; beside them, all are ranked by the columns that they do have.
  const bool by_total = std::ranges::all_of(timed, [](const LabelledSeries& subject) {
    return median_of(*subject.series, Column::total).has_value();
  });
  const auto length_of = [&](const LabelledSeries& subject) {
    if (by_total) return *median_of(*subject.series, Column::total);
    double sum = 0;
    for (const Column column : classic_columns)
      sum += median_of(*subject.series, column).value_or(0);
    return sum;
  };
  const auto& slowest = *std::ranges::max_element(timed, {}, length_of);
  const auto seconds_in = [&](Column column) { return median_of(*slowest.series, column); };
  const Column largest =
      *std::ranges::max_element(all_columns.begin(), all_columns.end() - 1, {}, seconds_in);
  const auto largest_part =
      fmt::format("{} in {}", time_cell(seconds_in(largest)).text, title_of(largest));
  if (!by_total) return {fmt::format("{} spends {}.", slowest.label, largest_part), Tone::strong};
  const auto& quickest = *std::ranges::min_element(timed, {}, length_of);
  const auto with_time = [&](const LabelledSeries& subject) {
    return fmt::format("{} ({})", format_duration(length_of(subject)), subject.label);
  };
  const bool is_range = &quickest != &slowest;
  return {fmt::format("A process takes {}{} from start to exit. {} spends {}.",
                      is_range ? with_time(quickest) + " to " : "", with_time(slowest),
                      is_range ? "The slowest" : "It", largest_part),
          Tone::strong};
}

}  // namespace

std::vector<Sweep> sweeps_of(const Record& record) {
  std::vector<Sweep> sweeps;
  for (const auto& series : record.series) {
    if (sweeps.empty() || !same_sweep(*sweeps.back().back(), series)) sweeps.emplace_back();
    sweeps.back().push_back(&series);
  }
  return sweeps;
}

Paragraph lifecycle_headline(const Records& records) {
  auto subjects = subjects_in(records);
  for (const auto& [label, series] : subjects) {
    if (const auto* failed = first_failure(*series)) {
      return {fmt::format("Not all was measured. {}: {}.", label, failure_text(*failed)),
              Tone::bad};
    }
    if (const auto* failed = first_build_failure(*series)) {
      return {fmt::format("Not all was measured. {}: in a first build, {}.", label,
                          failure_text(*failed)),
              Tone::bad};
    }
  }
  std::erase_if(subjects, [](const LabelledSeries& subject) {
    return counted_samples(*subject.series) == 0;
  });
  return subjects.empty() ? Paragraph{"Nothing was measured.", Tone::warning}
                          : times_in_words(subjects);
}

Document lifecycle_charts(const Records& records) {
  Document charts{step_bars(subjects_in(records))};
  Document spreads;
  for (const auto& record : records) {
    for (auto& sweep : sweeps_of(record)) {
      for (const auto* end : std::set{sweep.front(), sweep.back()}) {
        if (counted_samples(*end) >= 3 && spreads.size() < most_charts_of_a_kind)
          spreads.emplace_back(samples_spread(*end, subject_name(records, record, *end)));
      }
      std::erase_if(sweep,
                    [](auto* each) { return each->gpus == 0 || counted_samples(*each) == 0; });
      if (sweep.size() < 2 || charts.size() > most_charts_of_a_kind) continue;
      auto common = *sweep.front();
      common.gpus = 0;
      charts.emplace_back(count_plot(sweep, subject_name(records, record, common)));
    }
  }
  append(charts, std::move(spreads));
  return charts;
}

}  // namespace gpulife
