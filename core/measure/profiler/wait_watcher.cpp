#include "measure/profiler/wait_watcher.hpp"

#include <fcntl.h>

#include <csignal>
#include <cstdio>
#include <string>

#include "linux/blocking_calls.hpp"
#include "measure/profiler/profile_log.hpp"
#include "support/clock.hpp"
#include "support/descriptor.hpp"

namespace gpulife::profiler {
namespace {

// The file holds "running", or the number and arguments of the call that the thread is blocked in.
void look_once(const Descriptor& state, std::int64_t since_last_ns) {
  const int step = step_in_progress();
  if (step < 0 || profile_log.in_timed_call) return;
  long number = 0;
  unsigned long first_argument = 0;
  const auto text = read_at(state.get(), 0, 64);
  if (std::sscanf(text.c_str(), "%ld %lx", &number, &first_argument) != 2 ||
      profile_log.in_timed_call)
    return;
  if (number < 0) return;  // A page fault, which this very look can hold up.
  const auto call = blocking_call(number);
  const auto file =
      file_behind(call.operand == Operand::descriptor ? static_cast<int>(first_argument) : -1);
  book(profile_log.waits, {step, call.name, file, 0, 0, since_last_ns});
}

}  // namespace

std::jthread watch_waits() {
  const auto path = "/proc/self/task/" + std::to_string(getpid()) + "/syscall";
  return std::jthread(
      [state = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))](const std::stop_token& stop) {
        sigset_t everything;
        sigfillset(&everything);
        pthread_sigmask(SIG_BLOCK, &everything, nullptr);
        for (auto last_ns = monotonic_ns(); state && !stop.stop_requested();) {
          std::this_thread::sleep_for(std::chrono::milliseconds(1));
          const auto now_ns = monotonic_ns();
          look_once(state, now_ns - std::exchange(last_ns, now_ns));
        }
      });
}

}  // namespace gpulife::profiler
