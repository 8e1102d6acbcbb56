#include "report/views/registry.hpp"

#include "diagnose/health/health.hpp"
#include "diagnose/rules/doctor_rules.hpp"
#include "diagnose/rules/probe_rules.hpp"
#include "diagnose/rules/trace_rules.hpp"
#include "fleet/fleet.hpp"

namespace gpulife {

Rules registry() {
  const Rules of_fleet{
      {"node-slow"}, {node_failed}, {"node-missing"}, {"node-stray-driver"}, {"node-stale"}};
  return joined_rules({trace_rules(), probe_rules(), doctor_rules(), check_rules(), of_fleet});
}

}  // namespace gpulife
