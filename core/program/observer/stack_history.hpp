#pragma once

#include <functional>
#include <map>
#include <vector>

#include "linux/address_space.hpp"

namespace gpulife {

// Estimates where a running thread is from copies of its stack alone, since only a signal, ptrace
// or perf events could give its registers.
//
// A stack also holds the return addresses of calls that have ended. Two things tell those apart:
// they lie deeper than anything that the thread has written since the last copy, or they are older
// than a return address further out.
class StackHistory {
 public:
  // Every copy has the same size and ends at the stack's top. Returns the code addresses that seem
  // to be in use, the innermost first.
  std::vector<Address> update(const std::vector<Address>& words,
                              const std::function<bool(Address)>& is_code);

 private:
  // The deepest word that has changed, or the size if none has.
  std::size_t note_changes(const std::vector<Address>& words,
                           const std::function<bool(Address)>& is_code);

  std::vector<Address> words_;
  std::map<std::size_t, unsigned> written_in_;  // The copy that first had each code address.
  std::vector<Address> in_loop_;  // The last answer, if only variables had changed then.
  unsigned copies_ = 0;
};

// Without the signature that an Arm processor may add to a return address.
inline Address plain_address(Address word) { return word & ((Address{1} << 48U) - 1); }

}  // namespace gpulife
