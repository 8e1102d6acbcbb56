#include "features/registry.hpp"

#include "features/check/public.hpp"
#include "features/doctor/public.hpp"
#include "features/fleet/public.hpp"
#include "features/probe/public.hpp"
#include "features/trace/public.hpp"

namespace gpulife {

Rules registry() {
  Rules of_fleet;
  for (const auto& rule : fleet_rules()) of_fleet.push_back({rule.id});
  return joined_rules({trace_rules(), probe_rules(), doctor_rules(), check_rules(), of_fleet});
}

}  // namespace gpulife
