#pragma once

#include <thread>

namespace gpulife::profiler {

// Looks each millisecond at what the main thread is blocked in, without disturbing it.
std::jthread watch_waits();

}  // namespace gpulife::profiler
