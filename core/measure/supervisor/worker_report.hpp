#pragma once

#include "measure/protocol.hpp"
#include "record/inventory.hpp"

// Reads the fields that a worker reported.
namespace gpulife {

// An item is one thing that a worker described, such as a device or a probe's observation.
struct ReportItem {
  std::string kind;
  Facts facts;
};

// The first item is always the backend's own. Names that start with # are the worker's, not facts.
std::vector<ReportItem> report_items(const Fields& report);

// The last value reported under this name; empty if there is none.
std::string reported(const Fields& report, std::string_view name);

// Adds what a probe or the profiler measured.
void add_reported_results(Sample& sample, const Fields& report);

}  // namespace gpulife
