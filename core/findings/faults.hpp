#pragma once

#include <string>
#include <vector>

#include "record/record.hpp"

namespace gpulife {

// What a failed sample says about the node. Each kind has one finding, in every command.
enum class FaultKind {
  hang,
  wrong_result,
  hiding,    // gpulife could not hide the other devices, which says nothing of this one.
  busy,      // The GPU is taken or full, which is no defect.
  error,     // An error or a crash that came again, or was not tried again.
  once,      // An error or a crash, after which the same work succeeded.
  callers,   // The limits or variables of whoever started gpulife are enough to explain it.
  in_trial,  // An error or a crash under a setting that the doctor changed.
};

// A failed sample, with its place and what it says about the node. Its Failure has only what the
// driver did. It points into the record.
struct Fault {
  const Sample* sample = nullptr;
  std::string backend;
  const Series* series = nullptr;  // Null if the devices were only being listed.
  FaultKind kind = FaultKind::error;

  // An empty one if the sample has none.
  const Failure& failure() const;
  // The one to blame; null if that is not known.
  const Device* device() const;
  // "CUDA GPU 2 (0000:12:00.0) hung in context, ..."
  std::string text() const;
};

// Failed samples, in the record's order.
using Faults = std::vector<Fault>;

// What one failed sample says by itself. An `error` may yet turn out to have come only `once`.
FaultKind kind_of_fault(const Record& record, const Fault& fault);

// The errors and crashes of some work that was tried again after each.
struct ErrorCount {
  int total = 0;
  Faults standing;  // Those that no later try has got past.

  // How many of the standing ones came in the same step as this one.
  int standing_like(const Fault& fault) const;
  // Whether they show a defect, where the work is tried so many times. They do if every try failed,
  // or if all but one failed in the same step and the last try was never made.
  bool shows_defect(int tries) const;
};

// The drivers that offer no device only because of the caller's environment.
Faults absent_by_callers_fault(const Record& record);

// Every fault in a record whose failed samples were each tried at most once more.
Faults faults_in(const Record& record);

// Whether the fault only means that the GPU is taken or full, by its error class and the monitor's
// facts. This is the one place that tells busy from broken.
bool means_busy(const Fault& fault);

// The series in which one of this one's devices was tried alone.
std::vector<const Series*> tried_alone(const Record& record, const Series& together);

}  // namespace gpulife
