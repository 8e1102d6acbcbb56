#pragma once

#include <span>

#include "features/history/trends.hpp"
#include "report/report.hpp"

namespace gpulife {

// The answer, the trend of each group, and the nodes that left it. The `listed` histories follow
// row by row: for programs always, and for people if they are of one node, or short.
Report history_report(const Trends& trends, std::span<const History> listed, const Layout& layout,
                      const Compliance* compliance = nullptr);

// For the groups that matter most: lines over time, or bars for drivers and labels.
Document trend_charts(const Trends& trends);

}  // namespace gpulife
