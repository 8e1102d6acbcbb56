#pragma once

#include <span>

#include "features/check/health.hpp"
#include "report/report.hpp"

// The reports of `check`, for people and for monitoring.
namespace gpulife {

// A check's verdict as one short line, which starts with OK, WARNING or CRITICAL.
std::string health_line(const Record& record);

// That line alone as the document, since a scheduler reads it.
Report check_report(const Record& record);

// The report, with the verdicts of the checks among these records added to its metrics.
Report with_check_metrics(Report report, std::span<const Record> records);

}  // namespace gpulife
