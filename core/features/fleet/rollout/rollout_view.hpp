#pragma once

#include "features/fleet/fleet_view.hpp"
#include "features/fleet/rollout/rollout.hpp"

namespace gpulife {

// The answer, what was changed where, the nodes that changed, then each group across its nodes.
Report rollout_report(const Rollout& rollout, const Layout& layout);

}  // namespace gpulife
