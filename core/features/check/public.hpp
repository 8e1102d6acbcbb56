#pragma once

// `gpulife check`: whether a node is healthy, within a deadline.
// Code outside this feature includes only this header of it.

#include "features/check/check_status.hpp"
#include "features/check/check_view.hpp"
#include "features/check/gpu_states.hpp"
#include "features/check/health_check.hpp"
#include "features/check/watchdog.hpp"
