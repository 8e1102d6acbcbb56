#pragma once

#include <string>

#include "features/fleet/fleet_view.hpp"

// A fleet's summary for other programs. Nothing is cut off.
namespace gpulife {

std::string fleet_json(const Fleet& fleet);
Rows fleet_rows(const Fleet& fleet);

// For the formats that know only rows: each group's typical row, and the slow nodes' rows.
std::vector<SummaryRow> summary_rows(const Fleet& fleet);

}  // namespace gpulife
