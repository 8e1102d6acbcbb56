#pragma once

namespace gpulife {

class Host;

namespace task {
// A survey and a sample of every device in one process, for a backend that has no platforms.
inline constexpr const char* all_devices = "all-devices";
}  // namespace task

void sample_all_devices(Host& host);

}  // namespace gpulife
