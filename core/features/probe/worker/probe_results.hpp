#pragma once

#include "measure/worker/host.hpp"
#include "record/observation.hpp"

namespace gpulife::probes {

template <class Work>
double seconds_for(const Work& work) {
  const auto begin_ns = monotonic_ns();
  work();
  return to_seconds(monotonic_ns() - begin_ns);
}

// Collects a probe's results, and hands them to the supervisor once nothing is being timed.
class ProbeResults {
 public:
  explicit ProbeResults(Host& host) : host_(host) {}

  void add(const Quantity& quantity, double value, const char* unit = "s");
  template <class Work>
  void time(const Quantity& quantity, const Work& work) {
    add(quantity, seconds_for(work));
  }
  std::vector<double> values(const Quantity& quantity) const;
  void skip(const Quantity& quantity, const std::string& reason);
  void metric(const std::string& name, double value, const char* unit);
  void reading(const Reading& reading);

  // Ends the worker. Nothing is released, so a driver's slow teardown costs the probe no time.
  [[noreturn]] void report_and_exit();

 private:
  Host& host_;
  std::vector<Observation> observations_;
};

}  // namespace gpulife::probes
