#include "features/probe/worker/device_monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "linux/whole_process_name.hpp"
#include "plugin/loader.hpp"

namespace gpulife::probes {
namespace {

// A monitor's troubles are not the sample's, and its thread must stay off the page.
constexpr gpulife_host deaf_host{.size = sizeof(gpulife_host),
                                 .enter_call = [](void*, const char*) {},
                                 .enter_device = [](void*, std::int32_t) {},
                                 .fail = [](void*, const gpulife_error*) {},
                                 .item = [](void*, const char*) {},
                                 .fact = [](void*, const char*, const char*) {}};

std::vector<std::uint32_t> ids_in(const gpulife_reading& reading) {
  return {reading.process_ids,
          reading.process_ids + std::min(reading.process_count, GPULIFE_READING_PROCESSES)};
}

void remove_once(std::vector<std::uint32_t>& ids, std::uint32_t id) {
  if (const auto found = std::ranges::find(ids, id); found != ids.end()) ids.erase(found);
}

std::string process_title(std::uint32_t id, bool ids_are_ours) {
  const auto name = ids_are_ours ? whole_process_name(static_cast<int>(id)) : "";
  return std::to_string(id) + (name.empty() ? "" : " (" + name + ")");
}

Reading state_in(const gpulife_reading& raw) {
  Reading reading{.at = monotonic_seconds()};
  if (raw.clock_mhz >= 0) reading.clock_mhz = raw.clock_mhz;
  if (raw.performance_state >= 0) reading.performance_state = raw.performance_state;
  if ((raw.throttles & GPULIFE_THROTTLE_POWER) != 0) reading.throttles.emplace_back("power");
  if ((raw.throttles & GPULIFE_THROTTLE_THERMAL) != 0) reading.throttles.emplace_back("thermal");
  if ((raw.throttles & GPULIFE_THROTTLE_HARDWARE) != 0) reading.throttles.emplace_back("hardware");
  return reading;
}

}  // namespace

DeviceMonitor::DeviceMonitor(Host& host) : host_(host) {
  const auto& job = host.job();
  if (job.probe.monitor.empty()) return;
  host.enter_call("the monitor");
  monitor_ = load_monitor(job.probe.monitor);
  if (monitor_.open == nullptr || monitor_.read == nullptr) return;
  device_ = monitor_.open(&deaf_host, job.uuids.at(0).c_str(), job.pci_addresses.at(0).c_str());
  before_context_ = ids_in(read());
}

gpulife_reading DeviceMonitor::take_reading() const {
  gpulife_reading reading{sizeof reading, -1, -1, -1, -1, -1, -1, -1};
  if (device_ != nullptr) monitor_.read(device_, &reading);
  return reading;
}

gpulife_reading DeviceMonitor::read() {
  host_.enter_call("the monitor");
  return take_reading();
}

std::vector<std::uint32_t> DeviceMonitor::others_in(const gpulife_reading& reading) const {
  auto ids = ids_in(reading);
  if (own_id_) remove_once(ids, *own_id_);
  return ids;
}

void DeviceMonitor::poll() {
  if (device_ == nullptr) return;
  // In a container the monitor gives the host's process ids; ours came with the context.
  const auto pid = static_cast<std::uint32_t>(getpid());
  auto newcomers = ids_in(read());
  for (const auto id : before_context_) remove_once(newcomers, id);
  if (!newcomers.empty()) own_id_ = std::ranges::count(newcomers, pid) > 0 ? pid : newcomers[0];

  // Never joined: a monitor that hangs must not hold up the sample.
  std::thread([this, ids_are_ours = own_id_.value_or(pid) == pid] {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(200))) {
      const auto raw = take_reading();
      auto reading = state_in(raw);
      for (const auto id : others_in(raw))
        reading.processes.push_back(process_title(id, ids_are_ours));
      const std::lock_guard guard(lock_);
      polled_.push_back(std::move(reading));
    }
  }).detach();
}

std::vector<Reading> DeviceMonitor::polled() {
  const std::lock_guard guard(lock_);
  return polled_;
}

}  // namespace gpulife::probes
