#include "measure/worker/session.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "plugin/loader.hpp"
#include "record/sample.hpp"

namespace gpulife {

Session::Session(Host& host)
    : host_(host),
      request_{.size = sizeof(gpulife_request),
               .platform = host.job().platform.c_str(),
               .platform_twin = host.job().platform_ordinal,
               .other_program = host.job().other_program ? 1U : 0U,
               .source_kind = host.job().source_kind.c_str(),
               .source = host.job().source.c_str(),
               .build_options = host.job().build_options.c_str(),
               .context_mode = host.job().context_mode.c_str(),
               .buffer_bytes = host.job().buffer_bytes,
               .source_path = host.job().source_path.c_str()},
      devices_(host.job().devices) {}

Session::~Session() {
  if (handle_ != nullptr) backend_.close(handle_);
}

void Session::open() {
  host_.enter_call("dlopen");
  backend_ = load_backend(host_.job().plugin);
  handle_ = backend_.open(host_.services(), &request_);
  host_.require(handle_ == nullptr ? 1 : 0);
}

void Session::load() {
  host_.timed(Step::load, [&] {
    open();
    return backend_.load(handle_);
  });
}

void Session::discover() {
  std::uint32_t visible = 0;
  host_.timed(Step::discovery, [&] { return backend_.discovery(handle_, &visible); });
  host_.page().visible_devices = static_cast<std::int32_t>(visible);
  const auto before = host_.job().devices_before_hiding;
  if (before != 0 && visible != before) renumber_after_hiding(visible);
  for (const auto device : devices_) {
    if (device < visible) continue;
    host_.fail(status::error, "",
               "device " + std::to_string(device) + " has gone; the driver now shows " +
                   std::to_string(visible));
  }
}

Session::Identity Session::identity_of(std::uint32_t device) {
  const auto ask = [&](auto* query) -> std::string {
    std::array<char, 128> text{};
    if (query != nullptr) host_.require(query(handle_, device, text.data(), text.size() - 1));
    return text.data();
  };
  auto uuid = ask(backend_.device_uuid);
  return {uuid, uuid.empty() ? ask(backend_.device_address) : ""};
}

// A driver need not list its devices in the order in which they were named, so each is looked for.
// Timing some other device under the chosen one's name would be a wrong number.
void Session::renumber_after_hiding(std::uint32_t visible) {
  const auto began_ns = monotonic_ns();
  const auto& job = host_.job();
  std::map<std::uint32_t, Identity> left;
  for (std::uint32_t device = 0; device < visible; ++device) left[device] = identity_of(device);
  for (std::size_t position = 0; position < devices_.size(); ++position) {
    const auto uuid = position < job.uuids.size() ? job.uuids[position] : "";
    const auto address = position < job.pci_addresses.size() ? job.pci_addresses[position] : "";
    const auto found = std::ranges::find_if(left, [&](const auto& entry) {
      const Identity& seen = entry.second;
      if (!seen.uuid.empty() && !uuid.empty()) return seen.uuid == uuid;
      if (!seen.address.empty() && !address.empty()) return seen.address == address;
      return visible == devices_.size();  // Nothing but the order tells them apart.
    });
    if (found == left.end()) {
      host_.report("#error_class", error_class::hiding);
      host_.fail(status::error, "",
                 "hiding the other devices did not leave device " +
                     std::to_string(devices_[position]) + " visible; try --no-hide");
    }
    devices_[position] = found->first;
    left.erase(found);
  }
  host_.page().gate_ns += monotonic_ns() - began_ns;
  host_.skip_cpu_time();
}

void Session::create_context() {
  host_.timed(Step::context, [&] {
    return backend_.context(handle_, devices_.data(), static_cast<std::uint32_t>(devices_.size()));
  });
}

void Session::perform(Step step, int (*operation)(void*)) {
  host_.timed(step, [&] { return operation(handle_); });
}

void Session::use_and_release() {
  perform(Step::queue, backend_.queue);
  perform(Step::build, backend_.build);
  perform(Step::kernel, backend_.kernel);
  perform(Step::buffer, backend_.buffer);
  if (host_.job().source_kind.empty()) launch_and_check();
  perform(Step::release, backend_.release);
}

void Session::launch_and_check() {
  // Seeds differ by process and device, so memory left by an earlier run cannot pass.
  std::vector<std::uint32_t> seeds(devices_.size());
  std::iota(seeds.begin(), seeds.end(), static_cast<std::uint32_t>(monotonic_ns()));
  std::vector<std::uint32_t> results(devices_.size() * GPULIFE_RESULT_WORDS);
  host_.timed(Step::launch, [&] { return backend_.launch(handle_, seeds.data(), results.data()); });

  const auto begin_ns = monotonic_ns();
  for (std::size_t position = 0; position < devices_.size(); ++position) {
    for (std::uint32_t word = 0; word < GPULIFE_RESULT_WORDS; ++word) {
      const std::uint32_t expected = word * GPULIFE_RESULT_FACTOR + seeds[position];
      const std::uint32_t got = results[position * GPULIFE_RESULT_WORDS + word];
      if (got == expected) continue;
      host_.page().open_device = static_cast<std::int32_t>(position);
      host_.fail(status::wrong_result, host_.page().open_call.data(),
                 "word " + std::to_string(word) + " is " + std::to_string(got) + ", not " +
                     std::to_string(expected));
    }
  }
  host_.page().check_ns = monotonic_ns() - begin_ns;
}

void Session::choose_all_devices() {
  devices_.resize(static_cast<std::size_t>(host_.page().visible_devices));
  std::iota(devices_.begin(), devices_.end(), 0);
}

}  // namespace gpulife
