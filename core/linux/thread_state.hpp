#pragma once

#include <string>
#include <string_view>

#include "linux/address_space.hpp"
#include "linux/blocking_calls.hpp"

namespace gpulife {

// One look at a thread, from /proc.
struct ThreadState {
  Blocked blocked = Blocked::no;
  std::string path;  // Of the file, pipe or device.
  int child = 0;     // The one waited for, if the call names one.
  Address instruction = 0;

  bool is_working() const {
    return blocked == Blocked::no || blocked == Blocked::file || blocked == Blocked::page_fault;
  }
};

// `call` is the content of the thread's file `syscall`; empty if that cannot be read.
ThreadState thread_state(const AddressSpace& space, int thread, std::string_view call);

// The fields of a `stat` file that follow the name; the first is the state, the second the parent.
std::string_view after_name(std::string_view stat);

}  // namespace gpulife
