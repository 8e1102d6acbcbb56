#pragma once

#include "features/diff/public.hpp"
#include "features/fleet/fleet.hpp"
#include "features/policy/public.hpp"
#include "features/run/public.hpp"

namespace gpulife {

// The answer, the bad nodes and what to do, then each group's typical row.
// For people, the table of the `records` follows, if there are any.
// `compliance` is null without a policy, as in the other reports on several nodes.
Report fleet_report(const Fleet& fleet, RecordSpan records, const Layout& layout,
                    const Compliance* compliance);

// The answer in a few lines, for standard error where standard output has only the nodes' rows.
Document fleet_answer(const Fleet& fleet);

// For the groups that matter most: their nodes from quickest to slowest, and the slow ones'
// columns.
Document fleet_charts(const Fleet& fleet);

// "1 failed", "2 stale" and so on: what is wrong with nodes, apart from their times.
Strings fleet_problems(const Fleet& fleet);

// "; 2 missing; 1 damaged record skipped", or empty.
std::string fleet_gaps(const Fleet& fleet);

// "Records from 2026-01-06 to 2026-06-30", and "Driver 550.1 (62): n[001-062]" for each driver.
Strings contents_lines(const FleetContents& contents);

// Those lines, or on a screen one short line.
List contents_list(const FleetContents& contents, const Layout& layout);

// The same for other programs, with the stray and stale nodes.
Json contents_fields(const FleetContents& contents);

}  // namespace gpulife
