#pragma once

#include "findings/diagnosis.hpp"

namespace gpulife {

// Each of these ends a file of rules, and lists them.
Rules transfer_rules();
Rules memory_use_rules();
Rules launch_time_rules();

// All that are applied to the probes.
inline Rules probe_rules() {
  return joined_rules({shared_rules(), transfer_rules(), memory_use_rules(), launch_time_rules()});
}

}  // namespace gpulife
