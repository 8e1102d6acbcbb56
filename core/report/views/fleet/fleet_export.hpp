#pragma once

#include <string>

#include "fleet/fleet.hpp"
#include "report/views/json_rows.hpp"

// A fleet's summary for other programs. Nothing is cut off.
namespace gpulife {

std::string fleet_json(const Fleet& fleet);
Rows fleet_rows(const Fleet& fleet);

// For the formats that know only rows and findings: each group's typical row, the slow nodes'
// rows, and a finding for each node that the report names.
Records fleet_as_records(const Fleet& fleet);

// Only the finding of each node whose failure its latest records do not show.
Records hidden_failures_as_records(const Fleet& fleet);

Json kind_fields(const SeriesKind& kind);
Json contents_fields(const FleetContents& contents);
Json device_list(const std::vector<SlowDevice>& devices);

}  // namespace gpulife
