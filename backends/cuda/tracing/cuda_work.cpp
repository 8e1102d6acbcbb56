#include "cuda/tracing/cuda_hooks.hpp"
#include "program/tracer/quick_launch.hpp"

namespace gpulife::trace::cuda {
namespace {

constexpr Word per_thread_stream = 2;  // CU_STREAM_PER_THREAD

// A default stream may be the thread's own, so the thread stands for it.
DeviceUse& device_given_work(const Finished& call, Word stream) {
  note_stream(call.process,
              stream <= per_thread_stream ? reinterpret_cast<Word>(&this_thread) : stream);
  return stream_use(call, stream);
}

// While this is above zero the driver is asked about each launch. A capture that ends with an error
// leaves it too high, which costs only that question.
std::atomic<int> captures_open;
std::atomic<bool> default_stream_was_captured;

// Only the driver knows, since other streams join a capture by waiting for its events. A null
// stream can be capturing only where it means the thread's own.
bool is_captured(Word stream) {
  if (captures_open.load(std::memory_order_relaxed) <= 0 || driver.is_capturing == nullptr ||
      (stream == 0 && !default_stream_was_captured)) {
    return false;
  }
  int status = 0;
  return driver.is_capturing(stream == 0 ? per_thread_stream : stream, &status) == 0 && status != 0;
}

// Negative for host memory.
int device_holding(Word address) {
  constexpr int device_ordinal_attribute = 9;
  int ordinal = -1;
  if (driver.pointer_attribute != nullptr)
    driver.pointer_attribute(&ordinal, device_ordinal_attribute, address);
  return ordinal;
}

void mark_holder(const Finished& call, Word address) {
  if (const int ordinal = device_holding(address); ordinal >= 0)
    use_of(call, static_cast<Word>(ordinal)).copied_to_or_from = true;
}

}  // namespace

void capture_began(const Finished& call) {
  ++captures_open;
  if (call.arguments[0] <= per_thread_stream) default_stream_was_captured = true;
}

void capture_ended(const Finished& /*call*/) { --captures_open; }

void count_launch(const Finished& call, Word stream) {
  if (is_captured(stream)) {
    add(call.process.captured_launches, 1);
  } else {
    note_launch(call, device_given_work(call, stream));
  }
}

// CUlaunchConfig has seven 32-bit numbers before its stream.
void launched_by_config(const Finished& call) {
  count_launch(call, call.pointer<const Word>(0)[4]);
}

// CUDA_LAUNCH_PARAMS, as words: the function, the same numbers, the stream and the parameters.
void launched_on_several(const Finished& call) {
  const auto* launches = call.pointer<const std::array<Word, 7>>(0);
  for (const auto& launch : std::span(launches, static_cast<std::uint32_t>(call.arguments[1])))
    count_launch(call, launch[5]);
}

void graph_launched(const Finished& call) {
  note_graph_launch(call, device_given_work(call, call.arguments[1]));
}

unsigned memory_type(Word address) {
  constexpr int memory_type_attribute = 2;
  unsigned type = 0;
  if (driver.pointer_attribute == nullptr) return host_memory;
  return driver.pointer_attribute(&type, memory_type_attribute, address) == 0 ? type : 0;
}

void count_copy(const Finished& call, Word stream, bool from_host, bool to_host, Word bytes,
                Word host_address) {
  constexpr std::size_t large_copy_bytes = 1U << 20U;
  if (from_host && to_host) return;
  auto& use = device_given_work(call, stream);
  auto& counter =
      from_host ? use.bytes_to_device : (to_host ? use.bytes_from_device : use.bytes_on_device);
  add(counter, static_cast<std::int64_t>(bytes));
  if (host_address == 0 || bytes < large_copy_bytes || memory_type(host_address) != 0) return;
  add(call.process.pageable_bytes, static_cast<std::int64_t>(bytes));
  add(call.process.pageable_ns, call.event.duration_ns);
}

// Either end may be on another device than the stream.
void count_device_copy(const Finished& call, Word stream, Word to, Word from, Word bytes) {
  count_copy(call, stream, false, false, bytes);
  mark_holder(call, to);
  mark_holder(call, from);
}

void count_any_copy(const Finished& call, Word stream, Word to, Word from, Word bytes) {
  const bool from_host = memory_type(from) <= host_memory;
  const bool to_host = memory_type(to) <= host_memory;
  if (from_host || to_host) {
    count_copy(call, stream, from_host, to_host, bytes, from_host ? from : to);
  } else {
    count_device_copy(call, stream, to, from, bytes);
  }
}

// Its versions keep the stream in different places, so only the memory's devices are known.
void copied_batch(const Finished& call) {
  for (std::size_t i = 0; i < call.arguments[3]; ++i) {
    mark_holder(call, call.pointer<const Word>(0)[i]);
    mark_holder(call, call.pointer<const Word>(1)[i]);
  }
}

void filled(const Finished& call) { mark_holder(call, call.arguments[0]); }

// Once another device may use the memory, its kernels can work on it unseen.
void access_granted(const Finished& call) {
  struct Access {  // CUmemAccessDesc
    int location_type;
    int location;
    int flags;
  };
  constexpr int on_device = 1;
  const int holder = device_holding(call.arguments[0]);
  for (const auto& access : std::span(call.pointer<const Access>(2), call.arguments[3])) {
    if (access.location_type != on_device || access.location != holder) worked_anywhere(call);
  }
}

void worked_on_current(const Finished& call) {
  device_given_work(call, 0).copied_to_or_from = true;
}

void worked_anywhere(const Finished& call) { call.process.unplaced_work = true; }

}  // namespace gpulife::trace::cuda
