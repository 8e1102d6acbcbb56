#pragma once

#include <cstddef>
#include <functional>

namespace gpulife {

// Calls `work` with each index below `count`, on several cores, and passes on what it throws.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace gpulife
