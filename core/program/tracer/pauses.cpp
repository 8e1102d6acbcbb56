#include "program/tracer/pauses.hpp"

#include <algorithm>
#include <cstring>

#include "program/tracer/elf_tables.hpp"
#include "program/tracer/own_times.hpp"
#include "support/clock.hpp"

namespace gpulife::trace {
namespace {

// The observer answers in well under a millisecond, unless it gets no CPU or has been stopped.
constexpr std::int64_t longest_pause_ns = 100'000'000;

pid_t paused_at_start = 0;
char*** program_variables = nullptr;

void wait_for_observer(StartupMemory& startup) {
  if (!startup.watched) return;
  const auto index = startup.pauses_claimed++;
  if (index >= startup.pauses.size()) return;
  auto& pause = startup.pauses[index];
  pause.pid = getpid();
  pause.thread = static_cast<std::int32_t>(syscall(SYS_gettid));
  pause.state = PauseState::waiting;
  ++startup.wakeups;
  wake_sleepers(startup.wakeups);
  const auto deadline_ns = monotonic_ns() + longest_pause_ns;
  for (auto left_ns = longest_pause_ns;
       left_ns > 0 && pause.state == PauseState::waiting && startup.watched;
       left_ns = deadline_ns - monotonic_ns())
    sleep_while(pause.state, PauseState::waiting, left_ns);
  pause.state = PauseState::over;
}

}  // namespace

void pause_at_driver_start(StartupMemory& startup) {
  const auto began_ns = monotonic_ns();
  paused_at_start = getpid();
  program_variables = program_environment();
  wait_for_observer(startup);
  note_own_time(OwnWork::pause, began_ns);
}

// If they do not fit, the observer's last reading stands.
void copy_environment_at_exit(StartupMemory& startup) {
  if (paused_at_start != getpid() || !startup.watched || program_variables == nullptr) return;
  const auto index = startup.environments_claimed++;
  if (index >= startup.last_environments.size()) return;
  auto& last = startup.last_environments[index];
  std::size_t used = 0;
  for (char** entry = *program_variables; entry != nullptr && *entry != nullptr; ++entry) {
    const auto size = std::strlen(*entry) + 1;
    if (size > last.text.size() - used) return;
    std::copy_n(*entry, size, last.text.data() + used);
    used += size;
  }
  last.size = static_cast<std::uint32_t>(used);
  last.pid = paused_at_start;
}

}  // namespace gpulife::trace
