#include "features/probe/worker/probe_results.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace gpulife::probes {
namespace {

// In billionths, since a driver may have changed the locale's decimal point.
std::string billionths(double value) {
  std::array<char, 400> text{};
  std::snprintf(text.data(), text.size(), "%.0f", value * 1e9);
  return text.data();
}

}  // namespace

void ProbeResults::add(const Quantity& quantity, double value, const char* unit) {
  auto found = std::ranges::find(observations_, quantity, &Observation::quantity);
  if (found == observations_.end()) found = observations_.insert(found, {quantity, unit});
  found->values.push_back(value);
}

std::vector<double> ProbeResults::values(const Quantity& quantity) const {
  const auto found = std::ranges::find(observations_, quantity, &Observation::quantity);
  return found == observations_.end() ? std::vector<double>() : found->values;
}

void ProbeResults::skip(const Quantity& quantity, const std::string& reason) {
  observations_.push_back({.quantity = quantity, .skipped = reason});
}

void ProbeResults::metric(const std::string& name, double value, const char* unit) {
  host_.report("#item", "metric");
  host_.report("name", name);
  host_.report("value", billionths(value));
  host_.report("unit", unit);
}

void ProbeResults::reading(const Reading& reading) {
  const auto report_lines = [&](const char* name, const std::vector<std::string>& items) {
    std::string lines;
    for (const auto& item : items) lines += item + '\n';
    host_.report(name, lines);
  };
  host_.report("#item", "reading");
  host_.report("at", billionths(reading.at));
  if (reading.clock_mhz) host_.report("clock_mhz", std::to_string(*reading.clock_mhz));
  if (reading.performance_state)
    host_.report("performance_state", std::to_string(*reading.performance_state));
  report_lines("throttles", reading.throttles);
  report_lines("processes", reading.processes);
}

void ProbeResults::report_and_exit() {
  for (const auto& observation : observations_) {
    std::string values;
    for (const double value : observation.values) values += billionths(value) + ' ';
    host_.report("#item", "observation");
    host_.report("name", observation.quantity.name);
    host_.report("bytes", std::to_string(observation.quantity.bytes));
    host_.report("gap", billionths(observation.quantity.gap_seconds));
    host_.report("unit", observation.unit);
    host_.report("values", values);
    host_.report("skipped", observation.skipped);
  }
  host_.open(Step::exit);
  _exit(0);
}

}  // namespace gpulife::probes
