#include "program/tracer/exit_handlers.hpp"

#include "program/tracer/elf_tables.hpp"
#include "program/tracer/quick_launch.hpp"
#include "support/clock.hpp"

namespace gpulife::trace {
namespace {

void register_exit_handler(void (*handler)(void*)) {
  using Register = int (*)(void (*handler)(void*), void* argument, void* library);
  static std::atomic<Register> add_handler;
  if (add_handler == nullptr)
    add_handler = reinterpret_cast<Register>(libc_function("__cxa_atexit"));
  if (add_handler != nullptr) add_handler.load()(handler, nullptr, nullptr);
}

void before_driver_handlers(void* /*argument*/) {
  auto* process = existing_process();
  // A driver that calls exit itself is still inside a call, which has that time.
  if (process == nullptr || this_thread.inside_driver) return;
  set_name(process->calls[destructors_slot].name, "destructors");
  process->calls[destructors_slot].activity = Activity::release;
  process->destructors_since_ns = monotonic_ns();
  this_thread.inside_driver = true;
}

void after_driver_handlers(void* /*argument*/) {
  auto* process = existing_process();
  if (process == nullptr || process->destructors_since_ns == 0) return;
  this_thread.inside_driver = false;
  auto event = new_event(*process, destructors_slot);
  event.begin_ns = process->destructors_since_ns;
  process->last_call_ns = monotonic_ns();
  event.duration_ns = process->last_call_ns - event.begin_ns;
  process->destructor_ns += event.duration_ns;
  process->destructors_since_ns = 0;
  constexpr std::int64_t shortest_shown_ns = 1'000'000;
  if (event.duration_ns >= shortest_shown_ns) publish(*process, event, Activity::release);
}

}  // namespace

// Exit handlers run in reverse order, so these two enclose whatever the call registers.
DriverExitHandlers::DriverExitHandlers(const Process& process, const CallIdentity& identity)
    : watches_(identity.call->activity < Activity::release &&
               process.calls[identity.index].calls == 0) {
  if (watches_) register_exit_handler(after_driver_handlers);
}

DriverExitHandlers::~DriverExitHandlers() {
  if (watches_) register_exit_handler(before_driver_handlers);
}

}  // namespace gpulife::trace
