#include "program/tracer/quick_launch.hpp"

#include <algorithm>

#include "support/clock.hpp"

namespace gpulife::trace {
namespace {

// So long between two readings of the system's clock gives the counter's rate within 0.01%.
constexpr std::int64_t calibration_ns = 2'000'000;

// The process that has a quick launch in progress, so that a forked child is not misled.
std::atomic<const Process*> launching_process;

std::uint64_t processor_ticks() {
#ifdef __x86_64__
  return __builtin_ia32_rdtsc();
#else
  std::uint64_t ticks = 0;
  asm volatile("mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
#endif
}

}  // namespace

// A counter that went backwards, as on another core, gives a huge difference and is not trusted.
std::int64_t QuickClock::now_ns() {
  const auto ticks = processor_ticks() - ticks_then_;
  if (ticks >= ticks_trusted_) return read_system_clock();
  return ns_then_ + static_cast<std::int64_t>(
                        static_cast<double>(static_cast<std::int64_t>(ticks)) * ns_per_tick_);
}

std::int64_t QuickClock::read_system_clock() {
  constexpr std::uint64_t most_ticks_between = 4096;
  const auto before = processor_ticks();
  const auto now_ns = monotonic_ns();
  const auto ticks = processor_ticks();
  // An interruption between the readings would spoil the rate.
  if (ticks - before > most_ticks_between || now_ns - ns_then_ < calibration_ns) return now_ns;
  ticks_trusted_ = 0;
  if (ns_then_ != 0 && ticks > ticks_then_) {
    ns_per_tick_ =
        static_cast<double>(now_ns - ns_then_) / static_cast<double>(ticks - ticks_then_);
    ticks_trusted_ = static_cast<std::uint64_t>(2 * calibration_ns / ns_per_tick_);
  }
  ticks_then_ = ticks;
  ns_then_ = now_ns;
  return now_ns;
}

void LaunchingThread::claim_place(Process& process) {
  process_ = &process;
  launches_ = nullptr;
  const Lock lock;
  if (process.thread_count == process.threads.size()) return;
  launches_ = &process.threads[process.thread_count++];
  launches_->latest = new_event(process, 0);
}

bool LaunchingThread::begin_launch(Process& process, const CallIdentity& identity) {
  if (process.first_launch_ns == 0 || process.calls[identity.index].calls == 0) return false;
  if (process_ != &process) claim_place(process);
  if (launches_ == nullptr || identity.launch_index >= launches_->totals.size() ||
      launching_process.load(std::memory_order_relaxed) == &process) {
    return false;
  }
  launching_process.store(&process, std::memory_order_relaxed);
  total_ = &launches_->totals[identity.launch_index];
  total_->call = launches_->latest.call = identity.index;
  ++total_->calls;
  const auto begin_ns = launches_->latest.begin_ns = clock_.now_ns();
  launches_->latest.duration_ns = 0;
  launches_->latest.subject = 0;
  launches_->spent_ns.store(launches_->spent_ns.load(std::memory_order_relaxed) - begin_ns,
                            std::memory_order_relaxed);
  return true;
}

ThreadLaunches* LaunchingThread::end_launch() {
  if (shared_memory().ready_ns.load(std::memory_order_relaxed) != 0) return nullptr;
  auto& event = launches_->latest;
  const auto end_ns = std::max(clock_.now_ns(), event.begin_ns);
  event.duration_ns = end_ns - event.begin_ns;
  total_->nanoseconds += event.duration_ns;
  launches_->spent_ns.store(launches_->spent_ns.load(std::memory_order_relaxed) + end_ns,
                            std::memory_order_relaxed);
  launching_process.store(nullptr, std::memory_order_relaxed);
  return launches_;
}

}  // namespace gpulife::trace
