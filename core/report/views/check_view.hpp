#pragma once

#include "diagnose/health/health.hpp"
#include "report/report.hpp"

// All that other features may use of `check`: its reports, and through health.hpp its rules.
namespace gpulife {

// A check's verdict as one short line, which starts with OK, WARNING or CRITICAL.
std::string health_line(const Record& record);

// That line alone as the document, since a scheduler reads it.
Report check_report(const Record& record);

}  // namespace gpulife
