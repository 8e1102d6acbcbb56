#include "features/probe/worker/probe_device.hpp"

#include "record/sample.hpp"

namespace gpulife::probes {

Churn Churn::after(std::uint64_t launches, std::uint32_t rounds) {
  Churn result;
  Churn power{2 * rounds + 1, 1};
  for (auto left = launches * rounds; left > 0; left /= 2) {
    if (left % 2 == 1) result = {power.factor * result.factor, power(result.addend)};
    power = {power.factor * power.factor, power(power.addend)};
  }
  return result;
}

void Pattern::fill(Words words) const {
  for (std::size_t i = 0; i < words.size(); ++i) words[i] = (*this)[i];
}

std::uint64_t free_device_bytes(Host& host, const Session& session, DeviceMonitor& monitor) {
  std::uint64_t bytes = 0;
  if (const auto ask = session.backend().free_memory) host.require(ask(session.handle(), &bytes));
  return bytes != 0
             ? bytes
             : static_cast<std::uint64_t>(std::max<std::int64_t>(0, monitor.read().free_bytes));
}

ProbeDevice::ProbeDevice(Host& host) : host_(host), results_(host), monitor_(host), session_(host) {
  session_.load();
  const auto& backend = session_.backend();
  if (backend.run_kernel == nullptr) {
    results_.skip({"everything"}, "this backend's plug-in has no operations for probes");
    results_.report_and_exit();
  }
  session_.discover();
  session_.create_context();
  session_.perform(Step::queue, backend.queue);
  session_.perform(Step::build, backend.prepare_probe);
  host.open(Step::launch);
  host.enter_device(0);
}

// Half of the host's allowance: a driver may keep a copy, or the device's memory be the host's.
ProbeDevice::Limit ProbeDevice::limit() {
  const auto& orders = host_.job().probe;
  const auto known_free = free_device_bytes(host_, session_, monitor_);
  const auto on_device = (known_free != 0 ? known_free : orders.device_bytes / 2) / 4;
  const bool host_is_tighter = on_device == 0 || orders.host_allowance / 2 < on_device;
  return {host_is_tighter ? orders.host_allowance / 2 : on_device,
          std::string("it could take more than a quarter of the free ") +
              (host_is_tighter ? "host" : "device") + " memory"};
}

void* ProbeDevice::allocate(const char* kind, std::uint64_t bytes) {
  void* memory = nullptr;
  host_.require(session_.backend().allocate(session_.handle(), kind, bytes, &memory));
  return memory;
}

void ProbeDevice::deallocate(void* memory) {
  host_.require(session_.backend().deallocate(session_.handle(), memory));
}

Words ProbeDevice::begin_access(void* memory, std::uint64_t bytes) {
  void* address = nullptr;
  host_.require(session_.backend().begin_access(session_.handle(), memory, bytes, &address));
  return {static_cast<std::uint32_t*>(address), bytes / sizeof(std::uint32_t)};
}

void ProbeDevice::end_access(void* memory) {
  host_.require(session_.backend().end_access(session_.handle(), memory));
}

void ProbeDevice::upload(Words words, void* memory) {
  host_.require(
      session_.backend().copy(session_.handle(), memory, words.data(), words.size_bytes(), 1));
}

void ProbeDevice::download(void* memory, Words words) {
  host_.require(
      session_.backend().copy(session_.handle(), memory, words.data(), words.size_bytes(), 0));
}

void ProbeDevice::run(const char* kernel, void* memory, std::size_t items, std::uint32_t number,
                      double* device_seconds) {
  host_.require(session_.backend().run_kernel(session_.handle(), kernel, memory,
                                              static_cast<std::uint32_t>(items), number,
                                              device_seconds));
}

void ProbeDevice::fail_on_word(const char* after, std::size_t index, std::uint32_t got,
                               std::uint32_t expected) {
  host_.fail(status::wrong_result, "",
             std::string("after ") + after + ", word " + std::to_string(index) + " is " +
                 std::to_string(got) + ", not " + std::to_string(expected));
}

}  // namespace gpulife::probes
