#pragma once

// Many nodes at once: outliers, rollouts, and machines side by side.
// Code outside this feature includes only this header of it.

#include "features/fleet/fleet.hpp"
#include "features/fleet/fleet_input.hpp"
#include "features/fleet/fleet_policy.hpp"
#include "features/fleet/fleet_view.hpp"
#include "features/fleet/machines/machines_view.hpp"
#include "features/fleet/rollout/rollout_view.hpp"
#include "features/fleet/troubles_text.hpp"
