#pragma once

#include "program/tracer/handles.hpp"
#include "program/tracer/traced_call.hpp"

// What the tracer does after each CUDA call that it follows. It uses the ABI's plain types, so that
// it builds without the toolkit. A template's parameters are positions among the call's arguments.
namespace gpulife::trace::cuda {

// The driver's functions that the hooks call themselves. Each is null if the driver lacks it.
struct Queries {
  int (*current_device)(int*);
  int (*current_context)(Word*);
  int (*device_name)(char*, int, int);
  int (*pointer_attribute)(void*, int, Word);
  int (*loading_mode)(int*);
  int (*is_capturing)(Word, int*);
};
inline Queries driver{};

// Devices, contexts and what they hold.
void on_library(const link_map* library);
DeviceUse& use_of(const Finished& call, Word ordinal);
// The stream's device; the current context's for a default stream.
DeviceUse& stream_use(const Finished& call, Word stream);
void started(const Finished& call);
void primary_retained(const Finished& call);
void primary_released(const Finished& call);
void primary_reset(const Finished& call);
void context_created(const Finished& call);
void context_destroyed(const Finished& call);
void green_context_created(const Finished& call);
void green_context_destroyed(const Finished& call);
void green_stream_created(const Finished& call);
void place_in_context(const Finished& call, Object object, Word handle, Word pinned_bytes = 0);
void pinned_allocated(const Finished& call);
void pinned_registered(const Finished& call);
void released(const Finished& call);

template <Object object>
void created(const Finished& call) {
  place_in_context(call, object, *call.pointer<const Word>(0));
}

// Modules, libraries and kernels.
void module_loaded(const Finished& call);
void fat_binary_loaded(const Finished& call);
void module_file_loaded(const Finished& call);
void library_loaded(const Finished& call);
void library_file_loaded(const Finished& call);
void derived(const Finished& call);
void kernel_found(const Finished& call);
void source_given(const Finished& call);
// Always false: these calls are too trivial to record.
bool note_instance(const Arguments& arguments);
bool forget_source(const Arguments& arguments);
void compiled(const Finished& call);

// The code that NVRTC has made. Its hash is the same in every process, and 0 if it cannot be read.
void find_code_readers(const link_map* library);
std::uint64_t hashed_code_of(Word program);

inline bool is_in_identifier(char letter) {
  return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= 'a' && letter <= 'z');
}

// Launches and copies.
void capture_began(const Finished& call);
void capture_ended(const Finished& call);
void count_launch(const Finished& call, Word stream);
void launched_by_config(const Finished& call);
void launched_on_several(const Finished& call);
void graph_launched(const Finished& call);
void count_copy(const Finished& call, Word stream, bool from_host, bool to_host, Word bytes,
                Word host_address = 0);
void count_device_copy(const Finished& call, Word stream, Word to, Word from, Word bytes);
void count_any_copy(const Finished& call, Word stream, Word to, Word from, Word bytes);
void copied_batch(const Finished& call);
void filled(const Finished& call);
void access_granted(const Finished& call);
void worked_on_current(const Finished& call);
void worked_anywhere(const Finished& call);
// Zero for memory that the driver has never been told of: pageable host memory.
unsigned memory_type(Word address);

inline constexpr unsigned host_memory = 1;  // CU_MEMORYTYPE_HOST
inline constexpr std::size_t no_stream = std::tuple_size_v<Arguments>;

inline Word stream_at(const Finished& call, std::size_t position) {
  return position == no_stream ? 0 : call.arguments[position];
}

template <std::size_t stream>
void launched(const Finished& call) {
  count_launch(call, stream_at(call, stream));
}

template <std::size_t stream>
void copied_in(const Finished& call) {
  count_copy(call, stream_at(call, stream), true, false, call.arguments[2], call.arguments[1]);
}

template <std::size_t stream>
void copied_out(const Finished& call) {
  count_copy(call, stream_at(call, stream), false, true, call.arguments[2], call.arguments[0]);
}

template <std::size_t from, std::size_t bytes, std::size_t stream>
void copied_within(const Finished& call) {
  count_device_copy(call, stream_at(call, stream), call.arguments[0], call.arguments[from],
                    call.arguments[bytes]);
}

template <std::size_t stream>
void copied_either_way(const Finished& call) {
  count_any_copy(call, stream_at(call, stream), call.arguments[0], call.arguments[1],
                 call.arguments[2]);
}

// CUDA_MEMCPY2D and CUDA_MEMCPY3D, as words: each side's memory type is followed by its host and
// its device pointer, and the extents come last.
template <std::size_t dimensions, std::size_t stream>
void copied_block(const Finished& call) {
  constexpr unsigned unified_memory = 4;
  constexpr auto places = dimensions == 2 ? std::array{2U, 9U, 14U} : std::array{4U, 15U, 22U};
  const auto [source, target, extent] = places;
  const auto* words = call.pointer<const Word>(0);
  const auto is_host = [words](std::size_t side) {
    const auto type = static_cast<unsigned>(words[side]);
    return (type == unified_memory ? memory_type(words[side + 2]) : type) <= host_memory;
  };
  Word bytes = 1;
  for (std::size_t i = 0; i < dimensions; ++i) bytes *= words[extent + i];
  count_copy(call, stream_at(call, stream), is_host(source), is_host(target), bytes);
}

}  // namespace gpulife::trace::cuda
