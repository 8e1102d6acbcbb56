#pragma once

#include "features/fleet/fleet_view.hpp"
#include "features/fleet/rollout/rollout.hpp"

namespace gpulife {

// The answer, the bad nodes and what to do, what was changed where, then each group across its
// nodes.
Report rollout_report(const Rollout& rollout, const Layout& layout, const Compliance* compliance);

}  // namespace gpulife
