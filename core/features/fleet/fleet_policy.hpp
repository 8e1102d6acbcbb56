#pragma once

#include "features/fleet/fleet_input.hpp"
#include "features/fleet/rollout/rollout.hpp"
#include "features/policy/public.hpp"

namespace gpulife {

// Judges the nodes at this Unix time, and takes the findings that the policy mutes out of their
// records. The result points to the policy.
Compliance hold_to_policy(const Policy& policy, FleetInput& input, double now);

// Adds the largest slowdown of each series, or of each node.
void add_slowdowns(const Comparison& comparison, Compliance& compliance);
void add_slowdowns(const Rollout& rollout, Compliance& compliance);

}  // namespace gpulife
