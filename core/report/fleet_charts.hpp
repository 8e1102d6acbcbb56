#pragma once

#include "analysis/fleet.hpp"
#include "report/document.hpp"

namespace gpulife {

// For the groups that matter most: their nodes from quickest to slowest, and the slow ones'
// columns.
Document fleet_charts(const Fleet& fleet);

// The points as a curve over their rank, and the `odd` ones as another, with the highest named.
std::vector<Curve> ranked_curves(std::vector<Point> points, const Strings& odd,
                                 const std::string& odd_label);

}  // namespace gpulife
