#pragma once

#include <set>
#include <string_view>
#include <vector>

#include "linux/system_root.hpp"
#include "program/observer/observations.hpp"

// Works out, once a run is over, the evidence from which the rules choose their advice.
namespace gpulife {

// Whether the observer should keep this variable of a process's environment.
bool matters_to_start(std::string_view variable);

// Takes these as the process's variables now, and notes which came too late for its driver.
void note_environment(ObservedProcess& process, Facts variables);

// The state of the caches that the process had use for. `started` is the run's, in Unix time.
std::vector<CacheUse> caches_of(const ObservedProcess& process, double started,
                                const SystemRoot& root);

// Largest first. A process that uses a GPU, such as a rank, is no worker and needs its imports.
std::vector<RepeatedImport> repeated_imports(const Observations& observations,
                                             const std::set<int>& gpu_users);

}  // namespace gpulife
