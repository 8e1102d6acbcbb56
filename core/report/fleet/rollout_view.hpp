#pragma once

#include "analysis/fleet/rollout.hpp"
#include "report/fleet/fleet_view.hpp"

namespace gpulife {

// The answer, what was changed where, the nodes that changed, then each group across its nodes.
Document rollout_view(const Rollout& rollout, const FleetLayout& layout);

}  // namespace gpulife
