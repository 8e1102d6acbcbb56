#pragma once

#include "measure/plan.hpp"

namespace gpulife {

// What `gpulife probe` takes; each is also the name of its main workload.
const Strings& probe_names();

// This holds the flags of `gpulife probe`: which probe the user wants, and on which devices.
struct ProbeRequest {
  std::string name;
  Selection selection;
  double timeout = 60;
  bool managed = false;
  std::optional<std::uint64_t> bytes;  // Of a copy, or of the largest allocation.
};

// A probe's trials, the most wanted first. Those that are compared with one another share a group.
// `record` has the node's facts, and gets the notes on what is left out.
Trials plan_probe(const ProbeRequest& request, const std::vector<Target>& targets,
                  const Executor& executor, Record& record);

}  // namespace gpulife
