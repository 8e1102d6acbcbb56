#pragma once

#include <span>

#include "features/history/trends.hpp"
#include "report/report.hpp"

// Histories and their trends for other programs; docs/formats.md has the fields.
namespace gpulife {

// A row for each period and measure of the listed histories.
Rows history_rows(const Trends& trends, std::span<const History> listed);

// A row for each group, and for each change.
Rows trend_rows(const Trends& trends);

// The groups and changes, and the answer.
std::string history_json(const Trends& trends);

// The rows of the listed histories, as Report::json_rows gives them.
void give_history_objects(const Trends& trends, std::span<const History> listed,
                          const TextSink& take);

}  // namespace gpulife
