#pragma once

#include "findings/rule.hpp"

// Fixes for a driver's compile cache, from the facts that its platform gives.
namespace gpulife {

// Whether the cache is turned off, or cannot be written.
bool has_cache_fault(const Facts& platform);

Fix cache_switch_fix(const Facts& platform);
Fix local_cache_fix(const Facts& platform);

}  // namespace gpulife
