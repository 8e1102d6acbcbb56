#pragma once

#include <string>

#include "features/fleet/rollout/rollout.hpp"
#include "report/report.hpp"

// A rollout for other programs. Nothing is cut off.
namespace gpulife {

std::string rollout_json(const Rollout& rollout);
Rows rollout_rows(const Rollout& rollout);

}  // namespace gpulife
