#pragma once

#include <string>

#include "experiments/device_counts.hpp"
#include "experiments/selection.hpp"
#include "measure/trial.hpp"

namespace gpulife {

// What each worker is to do, as the user's flags say it.
struct Workload {
  Condition condition;
  std::string source_kind;
  std::string source_text;
  double timeout = 60;
};

// Reads the user's program into the workload. Throws InputError.
void load_source(Workload& workload, const Path& path);

// The trial of a workload on all of a target's devices.
Trial make_trial(const Target& target, const Workload& workload);

struct Plan {
  Trials trials;  // Those that cannot be tried are there too, already finished.
  Strings notes;
};

struct TableRequest {
  Selection selection;
  DeviceCounts counts{};
  Workload workload;
};

// The lifecycle table's conditions: each platform at each device count. Throws InputError.
Plan plan_table(const Survey& survey, const TableRequest& request);

}  // namespace gpulife
