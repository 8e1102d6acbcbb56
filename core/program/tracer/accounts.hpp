#pragma once

#include "program/tracer/traced_call.hpp"

// Keeps this process's part of the shared memory.
namespace gpulife::trace {

// Null if gpulife is not there to share any.
Memory* attach_memory();
Memory& shared_memory();

// If set, it is called once in each process, by the thread that is about to call a driver first.
inline void (*on_driver_start)(Api api) = nullptr;

// The API that has this library's file name in that one of its lists.
const TracedApi* api_of(std::string_view file,
                        std::span<const std::string_view> TracedApi::*list = &TracedApi::libraries);

// Note that the program has loaded a library, has run a compiler, or is exiting.
void note_library(std::string_view file);
void note_compiler();
void note_exit();

// This process's entry, which it claims at its first driver call. Null if there is no room for it,
// and once the program is ready.
Process* recording_process();
// The same, but it claims none.
Process* existing_process();

// Guards this process's entry and the tracer's own tables. No driver is called while it is held.
class Lock {
 public:
  Lock();
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
  ~Lock();
};

// A traced function, with its place among all APIs' calls.
struct CallIdentity {
  Api api = 0;
  const TracedCall* call = nullptr;
  std::uint16_t index = 0;
  std::uint16_t launch_index = 0;  // Among the launch functions alone.
};

// A call between its start and its end.
struct OpenCall {
  Process& process;
  Event* slot = nullptr;
  Event event{};
  std::int64_t driver_ns_before = 0;
};

// An event of the calling thread's, with no times yet.
Event new_event(const Process& process, std::uint16_t call);

// `caller` is the address that the call returns to.
OpenCall begin_call(Process& process, const CallIdentity& identity, SubjectId subject, Word caller);
// False if the program became ready meanwhile. The call then stays on record as in progress.
bool end_call(OpenCall& open, Activity activity);
void note_result(Process& process, const CallIdentity& identity, bool succeeded,
                 std::int32_t error);

// Whether publish() would do anything with the event.
inline bool is_notable(const Memory& memory, const Process& process, const Event& event) {
  return memory.wants_timeline ||
         event.duration_ns > std::min(shortest_logged_ns - 1, process.slowest.back().duration_ns);
}

// Offers a finished call to the list of the slowest, and to the log.
void publish(Process& process, const Event& event, Activity activity);

}  // namespace gpulife::trace
