#include "measure/profiler/stack_sampler.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <sys/time.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <map>

#include "linux/demangle.hpp"

namespace gpulife::profiler {
namespace {

void log_stack(int /*signal*/) {
  const int interrupted_errno = errno;
  const int step = step_in_progress();
  if (auto* stack = step < 0 ? nullptr : profile_log.stacks.claim()) {
    std::array<void*, 48> frames{};
    const int depth = backtrace(frames.data(), frames.size());
    // What was interrupted comes after the kernel's return from this handler.
    auto* const end = frames.begin() + depth;
    auto* first = std::find(frames.begin(), end, __builtin_return_address(0));
    if (first != end) ++first;
    *stack = {step,
              on_main_thread(),
              static_cast<int>(std::min(end - first, std::ssize(stack->frames))),
              {}};
    std::copy_n(first, stack->depth, stack->frames.begin());
  }
  errno = interrupted_errno;
}

// dladdr searches a whole symbol table each time.
const CodePlace& symbol_at(void* address) {
  static std::map<void*, CodePlace> known;
  const auto [entry, is_new] = known.try_emplace(address);
  if (Dl_info found{}; is_new && dladdr(address, &found) != 0 && found.dli_fname != nullptr) {
    std::error_code unknown;
    const auto real = std::filesystem::canonical(found.dli_fname, unknown);
    entry->second.library = (unknown ? std::filesystem::path(found.dli_fname) : real).filename();
    if (found.dli_sname != nullptr)
      entry->second.function = demangle(found.dli_sname).substr(0, longest_function_name);
  }
  return entry->second;
}

}  // namespace

void sample_stacks(bool enabled) {
  if (enabled) {
    std::array<void*, 1> frame{};
    backtrace(frame.data(), 1);  // Its first call loads a library, which a handler must not do.
    struct sigaction action {};
    action.sa_handler = log_stack;
    action.sa_flags = SA_RESTART;
    sigaction(SIGVTALRM, &action, nullptr);
  }
  const timeval interval{0, enabled ? 1000 : 0};
  const itimerval timer{interval, interval};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

CodePlace place_of(const Stack& stack) {
  CodePlace place;
  for (std::size_t i = 0; i < static_cast<std::size_t>(stack.depth); ++i) {
    const auto& frame = symbol_at(stack.frames.at(i));
    if (i == 0) place.library = frame.library;
    if (frame.library != place.library) {
      place.caller = frame.library;
      break;
    }
    if (!frame.function.empty()) place.function = frame.function;
  }
  return place;
}

}  // namespace gpulife::profiler
