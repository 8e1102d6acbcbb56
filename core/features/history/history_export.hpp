#pragma once

#include <span>

#include "features/history/trends.hpp"
#include "report/report.hpp"

// Histories and their trends for other programs; docs/history.md has the fields.
namespace gpulife {

// A row for each period and measure of the listed histories.
Rows history_rows(const Trends& trends, std::span<const History> listed);

// A row for each group, and for each change.
Rows trend_rows(const Trends& trends);

// Both, and the answer.
std::string history_json(const Trends& trends, std::span<const History> listed);

}  // namespace gpulife
