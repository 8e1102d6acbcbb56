#include <climits>
#include <cstdlib>
#include <utility>

#include "cuda/tracing/cuda_hooks.hpp"

namespace gpulife::trace::cuda {
namespace {

Name driver_version{};

// The driver's version is the end of its library's real name, as in libcuda.so.580.65.
void note_driver_version(const char* path) {
  constexpr std::string_view stem = "libcuda.so.";
  std::array<char, PATH_MAX> real{};
  std::string_view name = realpath(path, real.data()) == nullptr ? path : real.data();
  name.remove_prefix(name.rfind('/') + 1);
  if (!name.starts_with(stem)) return;
  name.remove_prefix(stem.size());
  set_name(driver_version, name);
}

Word current_ordinal() {
  int ordinal = 0;
  if (driver.current_device != nullptr) driver.current_device(&ordinal);
  return static_cast<Word>(ordinal);
}

void retain_primary(DeviceUse& use) {
  const bool is_first = std::atomic_ref(use.primary_references)++ == 0;
  if (std::exchange(use.primary_was_reset, false) || is_first) add(use.contexts, 1);
}

// The driver resets the context when its last reference goes.
void release_primary(const Finished& call, DeviceUse& use) {
  if (--std::atomic_ref(use.primary_references) == 0)
    forget_context(call.process, use.primary_context);
}

}  // namespace

void on_library(const link_map* library) {
  note_driver_version(library->l_name);
  find_code_readers(library);
  find_function(library, "cuCtxGetDevice", driver.current_device);
  find_function(library, "cuCtxGetCurrent", driver.current_context);
  find_function(library, "cuDeviceGetName", driver.device_name);
  find_function(library, "cuPointerGetAttribute", driver.pointer_attribute);
  find_function(library, "cuModuleGetLoadingMode", driver.loading_mode);
  find_function(library, "cuStreamIsCapturing", driver.is_capturing);
}

DeviceUse& use_of(const Finished& call, Word ordinal) {
  return device_use(call, static_cast<std::uint32_t>(ordinal), [](DeviceUse& use) {
    set_name(use.platform, "CUDA");
    use.driver = driver_version;
    use.number = static_cast<std::int32_t>(use.handle);
    if (driver.device_name != nullptr)
      driver.device_name(use.name.data(), Name().size() - 1, static_cast<int>(use.handle));
  });
}

// Launches are many, so nothing is looked up while only one device has had a context. The driver is
// never asked about a stream, since that may break a capture.
DeviceUse& stream_use(const Finished& call, Word stream) {
  auto& first = call.process.devices[0];
  if (std::atomic_ref(call.process.device_count).load(std::memory_order_acquire) == 1 &&
      first.api == call.api && std::atomic_ref(first.contexts).load(std::memory_order_relaxed) > 0)
    return first;
  const auto* placement = placement_of(stream);
  return use_of(call, placement != nullptr ? placement->device : current_ordinal());
}

void started(const Finished& call) {
  constexpr int eager = 1;  // CU_MODULE_EAGER_LOADING
  int mode = 0;
  call.process.eager_loading =
      driver.loading_mode != nullptr && driver.loading_mode(&mode) == 0 && mode == eager;
}

void primary_retained(const Finished& call) {
  auto& use = use_of(call, call.arguments[1]);
  use.primary_context = *call.pointer<const Word>(0);
  retain_primary(use);
}

void primary_released(const Finished& call) {
  release_primary(call, use_of(call, call.arguments[0]));
}

void primary_reset(const Finished& call) {
  auto& use = use_of(call, call.arguments[0]);
  use.primary_was_reset = true;
  forget_context(call.process, use.primary_context);
}

// Its versions keep the device in different places, but all make the new context current.
void context_created(const Finished& call) { add(use_of(call, current_ordinal()).contexts, 1); }

void context_destroyed(const Finished& call) { forget_context(call.process, call.arguments[0]); }

// A green context is a part of the primary one, and holds a reference to it. Several on one device
// are the usual case, and no repeated set-up.
void green_context_created(const Finished& call) {
  auto& use = use_of(call, call.arguments[2]);
  retain_primary(use);
  const Word handle = *call.pointer<const Word>(0);
  place(call.process, {handle, handle, use.handle, 0, Object::none});
}

void green_context_destroyed(const Finished& call) {
  if (const auto* green = placement_of(call.arguments[0]))
    release_primary(call, use_of(call, green->device));
  released(call);
}

void green_stream_created(const Finished& call) {
  note_stream(call.process, *call.pointer<const Word>(0));
  if (const auto* green = placement_of(call.arguments[1])) {
    place(call.process,
          {*call.pointer<const Word>(0), green->handle, green->device, 0, Object::queue});
  }
}

void place_in_context(const Finished& call, Object object, Word handle, Word pinned_bytes) {
  if (object == Object::queue) note_stream(call.process, handle);
  Word context = 0;
  if (driver.current_context != nullptr) driver.current_context(&context);
  place(call.process,
        {handle, context, current_ordinal(), static_cast<std::int64_t>(pinned_bytes), object});
}

void pinned_allocated(const Finished& call) {
  place_in_context(call, Object::buffer, *call.pointer<const Word>(0), call.arguments[1]);
}

void pinned_registered(const Finished& call) {
  place_in_context(call, Object::none, call.arguments[0], call.arguments[1]);
}

void released(const Finished& call) { forget(call.process, call.arguments[0]); }

}  // namespace gpulife::trace::cuda
