#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>

// The part of the shared memory that serves the account of a program's start.
namespace gpulife::trace {

// A time in which a thread loaded one shared library, or ran its constructors. The tracer writes
// it, and sets begin_ns last. Spans of one thread may lie inside one another.
struct LibrarySpan {
  std::atomic<std::int64_t> begin_ns;
  std::atomic<std::int64_t> end_ns;  // 0 while it lasts.
  std::int32_t pid;
  std::int32_t thread;
  bool constructs;
  std::uint64_t base;          // Where the library is in memory.
  std::array<char, 216> path;  // Its end, if it is longer. Empty for the program itself.
};

// What the tracer does with the time that it takes from a thread.
enum class OwnWork : std::uint32_t { hooks, restart, pause };

// A time that the program would not have spent without the tracer.
struct OwnSpan {
  std::int64_t begin_ns;
  std::atomic<std::int64_t> end_ns;  // Set last.
  std::int32_t pid;
  std::int32_t thread;
  OwnWork work;
};

// How far a Pause has come.
enum class PauseState : std::uint32_t { unused, waiting, over };

// A thread that waits a moment, so that gpulife can read its Python line and its environment at an
// exact point: before its process's first driver call.
struct Pause {
  std::atomic<PauseState> state;
  std::int32_t pid;
  std::int32_t thread;
};

// The variables of a process that has started a driver, which it copies here as it exits. It must
// not wait then: a driver's threads may still be using what the exit handlers have destroyed.
struct LastEnvironment {
  std::atomic<std::int32_t> pid;  // Set last.
  std::uint32_t size;
  std::array<char, 32'760> text;  // Each assignment ends with a zero byte.
};

// A call that built or loaded kernels, with who made it and from what.
struct BuildNote {
  std::atomic<std::int64_t> begin_ns;  // Set last.
  std::int64_t duration_ns;
  std::int32_t pid;
  std::uint16_t call;
  std::uint16_t subject;
  bool is_repeat;               // The process had done the same work before.
  std::uint64_t source;         // Its hash; 0 where the call was given none.
  std::uint64_t options_hash;   // Of all options, also of those that the text has no room for.
  std::array<char, 96> caller;  // The library. Empty for the program itself.
  std::array<char, 1024> options;
};

// What the tracers of all processes tell the observer of the start.
struct StartupMemory {
  std::atomic<bool> watched;           // While false, the tracers add nothing.
  std::atomic<std::uint32_t> wakeups;  // The observer sleeps on this word.
  std::atomic<std::uint32_t> pauses_claimed;
  std::array<Pause, 512> pauses;
  std::atomic<std::uint32_t> environments_claimed;
  std::array<LastEnvironment, 64> last_environments;
  std::atomic<std::uint32_t> spans_claimed;
  std::array<LibrarySpan, 32'768> spans;
  std::atomic<std::uint32_t> own_spans_claimed;
  std::array<OwnSpan, 32'768> own_spans;
  std::atomic<std::uint32_t> builds_claimed;
  std::array<BuildNote, 8192> builds;
};

// These two work between processes, which std::atomic's wait and notify do not.
template <class Value>
void sleep_while(const std::atomic<Value>& word, Value value, std::int64_t most_ns) {
  const timespec limit{most_ns / 1'000'000'000, most_ns % 1'000'000'000};
  syscall(SYS_futex, &word, FUTEX_WAIT, value, &limit, nullptr, 0);
}

template <class Value>
void wake_sleepers(const std::atomic<Value>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE, INT_MAX, nullptr, nullptr, 0);
}

}  // namespace gpulife::trace
