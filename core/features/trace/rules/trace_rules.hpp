#pragma once

#include "findings/diagnosis.hpp"

namespace gpulife {

// Each of these ends a file of rules, and lists them.
Rules traced_use_rules();
Rules traced_build_rules();
Rules traced_cost_rules();
Rules traced_start_rules();

// All that are applied to a trace.
// Whether a process compiles for long, or for much of a short run.
bool has_slow_builds(const Series& process);
bool has_dominant_builds(const Series& process);

inline Rules trace_rules() {
  return joined_rules({shared_rules(), traced_use_rules(), cpu_device_rules(), traced_build_rules(),
                       traced_cost_rules(), traced_start_rules()});
}

}  // namespace gpulife
