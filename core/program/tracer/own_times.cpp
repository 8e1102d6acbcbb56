#include "program/tracer/own_times.hpp"

#include <algorithm>
#include <span>

#include "support/clock.hpp"

namespace gpulife::trace {
namespace {

StartupMemory* own_times_memory = nullptr;
std::int64_t tracer_loaded_ns = 0;

OwnSpan* begin_own_span(OwnWork work, std::int64_t begin_ns) {
  auto* startup = own_times_memory;
  if (startup == nullptr || !startup->watched ||
      startup->own_spans_claimed >= startup->own_spans.size())
    return nullptr;
  const auto index = startup->own_spans_claimed++;
  if (index >= startup->own_spans.size()) return nullptr;
  auto& span = startup->own_spans[index];
  span.pid = getpid();
  span.thread = static_cast<std::int32_t>(syscall(SYS_gettid));
  span.work = work;
  span.begin_ns = begin_ns;
  return &span;
}

}  // namespace

void begin_own_times(StartupMemory& startup, std::int64_t began_ns) {
  own_times_memory = &startup;
  tracer_loaded_ns = began_ns;
  note_own_time(OwnWork::hooks, began_ns);
}

void note_own_time(OwnWork work, std::int64_t begin_ns) {
  if (auto* span = begin_own_span(work, begin_ns)) span->end_ns = monotonic_ns();
}

void time_restart(void (*restart)()) {
  auto* span = begin_own_span(OwnWork::restart, tracer_loaded_ns);
  restart();
  if (span != nullptr) span->end_ns = span->begin_ns;
}

void end_restart() {
  if (own_times_memory == nullptr) return;
  auto& spans = own_times_memory->own_spans;
  const auto pid = getpid();
  for (auto& span :
       std::span(spans.data(),
                 std::min<std::size_t>(own_times_memory->own_spans_claimed, spans.size()))) {
    if (span.pid == pid && span.work == OwnWork::restart && span.end_ns == 0)
      span.end_ns = tracer_loaded_ns;
  }
}

}  // namespace gpulife::trace
