#pragma once

#include <cstddef>

// The tuned numbers of the lifecycle timer: the engine, the table's stopping rule and the workers.
namespace gpulife {

// A driver's error may pass, so it gets a second chance.
inline constexpr std::size_t usual_max_failures = 2;
// Each hang costs a whole timeout. After so many on one platform, nothing more is tried there.
inline constexpr int most_hangs = 3;
// The default of --timeout. It is far above what a sound driver needs, even with many GPUs.
inline constexpr double usual_timeout_seconds = 60;

}  // namespace gpulife
