#pragma once

#include <vector>

#include "features/check/health_tuning.hpp"
#include "findings/faults.hpp"

// What the samples of a check say about each GPU. The check asks this to choose its next try, and
// its findings, line, status and metrics all follow from it.
namespace gpulife {

// A check leaves each GPU in one of these states.
enum class GpuState {
  proven,    // It went through every step, and computed the right answer.
  busy,      // Other work has it, so it could not be tried.
  sick,      // It hung, computed a wrong answer, or failed again and again.
  unproven,  // None of these is known, mostly because the time ran out.
};

const char* name_of(GpuState state);

// The faults of one GPU, or of a platform where no GPU can be blamed, counted by what they mean.
struct FaultsByKind {
  ErrorCount errors;
  int refusals = 0;      // Other work had the GPU.
  int inconclusive = 0;  // The error says nothing about the GPU, as one of the caller's making.
  bool fatal = false;    // A hang or a wrong result needs no second try.

  bool error_comes_again() const { return errors.shows_defect(health_tuning::tries_for_an_error); }
  bool is_sick() const { return fatal || error_comes_again(); }
  bool is_worth_a_try() const {
    return !fatal && errors.total < health_tuning::tries_for_an_error &&
           inconclusive < health_tuning::most_inconclusive_tries;
  }
};

// This is what the tries so far have shown of one GPU, through one platform.
struct GpuHealth {
  const Device* device = nullptr;
  FaultsByKind faults;
  bool worked_alone = false;  // With the other GPUs hidden.
  bool worked_in_view = false;
  bool seems_taken = false;  // A monitor says that it is in exclusive use.
  GpuState state = GpuState::unproven;
};

// This is the judgement of one platform's tries. It points into them.
struct PlatformHealth {
  const Series* first_try = nullptr;
  std::vector<GpuHealth> gpus;  // Empty if the driver could not even list them.
  FaultsByKind unplaced;        // Failures that name no GPU.
  Faults faults;
};

// The tries are in the order in which they were made, and the first has all the GPUs.
PlatformHealth judge_platform(const Record& record, const std::vector<const Series*>& tries);

// The same for every platform in a check's record.
std::vector<PlatformHealth> judge_platforms(const Record& record);

// The faults of all those platforms. Later tries decide what an earlier failure means.
Faults faults_in_check(const Record& record);

// This is a check's answer for the whole node. The line, the status and the metrics give it.
enum class NodeHealth {
  proven,         // Each GPU is proven or busy, and at least one is proven.
  all_busy,       // Nothing is proven, but nothing was left undone.
  partly_proven,  // Some GPUs are proven, and some are unproven.
  unproven,
  sick,  // The record has a critical finding.
};

// A GPU that several APIs show needs to be proven through one of them.
NodeHealth health_of(const Record& record);

// Whether no GPU is sick, and none was left unproven.
inline bool has_passed(NodeHealth health) {
  return health == NodeHealth::proven || health == NodeHealth::all_busy;
}

// Devices that one process cannot use together are tried one after another, and each is judged like
// a platform of its own. This says whether a first try is a further one of those.
bool continues_platform(const Series& previous, const Series& series);

// The most GPUs that one platform shows, and the most that are proven on one. Platforms may share
// their GPUs. A GPU that is split counts once, and is proven only if all its partitions are.
int gpus_shown(const Record& record);
int working_devices(const Record& record);

}  // namespace gpulife
