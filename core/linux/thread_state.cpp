#include "linux/thread_state.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "linux/processes.hpp"

namespace gpulife {
namespace {

// The call's number, its six arguments, the stack pointer and the instruction pointer.
using CallWords = std::array<std::uint64_t, 9>;

CallWords call_words(const std::string& text) {
  CallWords words{};
  const char* next = text.c_str();
  for (auto& word : words) {
    char* end = nullptr;
    word = std::strtoull(next, &end, 0);
    next = end;
  }
  return words;
}

std::string path_behind(const AddressSpace& space, std::uint64_t descriptor) {
  const auto number = static_cast<int>(descriptor);
  return read_process_link(space.pid(), number == AT_FDCWD ? "cwd" : fmt::format("fd/{}", number));
}

std::string path_under(const AddressSpace& space, std::uint64_t directory, Address name) {
  auto path = space.text(name);
  if (path.starts_with('/')) return path;
  return path_behind(space, directory) + (path.empty() ? "" : "/") + path;
}

// A call on a descriptor waits for whatever is behind it.
Blocked blocked_on(const std::string& path) {
  if (path.starts_with("pipe:")) return Blocked::pipe;
  if (path.starts_with("socket:")) return Blocked::network;
  if (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) return Blocked::device;
  return path.starts_with('/') ? Blocked::file : Blocked::other;
}

// A thread that is blocked outside of any system call, and not stopped, is in a page fault.
Blocked blocked_by_state(int pid, int thread, bool outside_calls) {
  const auto stat = read_process_file(pid, fmt::format("task/{}/stat", thread));
  switch (stat.empty() ? 'X' : after_name(stat).front()) {
    case 'R':
      return Blocked::no;
    case 'T':
    case 't':
      return Blocked::stopped;
    case 'Z':
    case 'X':
      return Blocked::gone;
    default:
      return outside_calls ? Blocked::page_fault : Blocked::unknown;
  }
}

}  // namespace

std::string_view after_name(std::string_view stat) {
  const auto end = stat.rfind(") ");
  return end == std::string_view::npos || end + 2 == stat.size() ? "X 0" : stat.substr(end + 2);
}

ThreadState thread_state(const AddressSpace& space, int thread, std::string_view call) {
  if (call.starts_with("running")) return {};
  if (call.empty()) return {blocked_by_state(space.pid(), thread, false)};
  const auto words = call_words(std::string(call));
  if (call.starts_with('-')) {
    // A thread that is exiting has no stack pointer any more.
    if (words[1] == 0) return {Blocked::gone};
    return {.blocked = blocked_by_state(space.pid(), thread, true), .instruction = words[2]};
  }
  const auto number = static_cast<long>(words[0]);
  const auto known = blocking_call(number);
  ThreadState state{known.blocked};
  // Python before 3.11 sleeps in a select of no descriptors.
  if (number == SYS_pselect6 && words[1] == 0) state.blocked = Blocked::sleep;
#ifdef SYS_select
  if (number == SYS_select && words[1] == 0) state.blocked = Blocked::sleep;
#endif
  switch (known.operand) {
    case Operand::descriptor:
      state.path = path_behind(space, words[1]);
      break;
    case Operand::path:
      state.path = path_under(space, static_cast<std::uint64_t>(AT_FDCWD), words[1]);
      break;
    case Operand::path_at:
      state.path = path_under(space, words[1], words[2]);
      break;
    case Operand::pid:
    case Operand::second_is_pid:
      state.child = std::max(0, static_cast<int>(words[known.operand == Operand::pid ? 1 : 2]));
      break;
    case Operand::none:
      break;
  }
  if (state.blocked == Blocked::file) state.blocked = blocked_on(state.path);
  return state;
}

}  // namespace gpulife
