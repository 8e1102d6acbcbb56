#pragma once

namespace gpulife {

// What keeps a thread from running, as far as gpulife tells such things apart.
enum class Blocked {
  no,
  gone,
  stopped,
  page_fault,
  file,  // Opening, listing, reading or writing one.
  file_lock,
  child,
  sleep,
  thread,  // A futex: a lock, a condition or a join.
  pipe,
  poll,
  network,
  device,
  other,
  unknown  // The system does not say.
};

// How a system call names what it waits for.
enum class Operand { none, descriptor, path, path_at, pid, second_is_pid };

// A system call in which a thread can be found waiting.
struct BlockingCall {
  long number = 0;
  Blocked blocked = Blocked::other;
  Operand operand = Operand::none;
  const char* name = "another system call";  // In a worker's profile. Like calls share one.
};

// The call with this number. One that is not in the table is Blocked::other.
BlockingCall blocking_call(long number);

}  // namespace gpulife
