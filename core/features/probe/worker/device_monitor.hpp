#pragma once

#include <mutex>

#include "measure/worker/host.hpp"
#include "record/observation.hpp"

namespace gpulife::probes {

// The job's device as its monitor sees it. Without a monitor, every reading is unknown.
// Make it before the context, and keep it until the process ends.
class DeviceMonitor {
 public:
  explicit DeviceMonitor(Host& host);

  gpulife_reading read();
  // From now on, reads five times a second on a thread of its own. Call `read` no more.
  void poll();
  std::vector<Reading> polled();

 private:
  gpulife_reading take_reading() const;
  std::vector<std::uint32_t> others_in(const gpulife_reading& reading) const;

  Host& host_;
  gpulife_monitor monitor_{};
  void* device_ = nullptr;
  std::vector<std::uint32_t> before_context_;
  std::optional<std::uint32_t> own_id_;
  std::mutex lock_;
  std::vector<Reading> polled_;
};

}  // namespace gpulife::probes
