#pragma once

#include <map>
#include <string>
#include <vector>

#include "compare/measure.hpp"
#include "record/series.hpp"
#include "report/chart.hpp"

namespace gpulife {

// A series, and the name of its bar in a chart.
struct LabelledSeries {
  std::string label;
  const Series* series = nullptr;
};

// The medians of columns and steps, and the name of their bar in a chart.
struct LabelledTimes {
  std::string label;
  bool has_only_columns = false;
  std::map<Measure, double> seconds;
};

// A bar for each that has times, stacked from its steps; from columns if any has no steps.
BarChart step_bars(std::vector<LabelledTimes> timed);
BarChart step_bars(const std::vector<LabelledSeries>& subjects);

}  // namespace gpulife
