#include "report/views/registry.hpp"

#include "diagnose/rules/doctor_rules.hpp"
#include "diagnose/rules/probe_rules.hpp"
#include "diagnose/rules/trace_rules.hpp"
#include "fleet/fleet.hpp"
#include "report/views/check_view.hpp"

namespace gpulife {

Rules registry() {
  Rules of_fleet;
  for (const auto& rule : fleet_rules()) of_fleet.push_back({rule.id});
  return joined_rules({trace_rules(), probe_rules(), doctor_rules(), check_rules(), of_fleet});
}

}  // namespace gpulife
