#pragma once

#include <set>

namespace gpulife {

// A driver's child can leave its worker's process group, as a daemon does. While one of these
// lives, gpulife adopts such processes when their parent ends, and kills them when it ends itself.
// WorkerExecutor holds one for each invocation.
class OrphanKiller {
 public:
  OrphanKiller();
  OrphanKiller(const OrphanKiller&) = delete;
  OrphanKiller& operator=(const OrphanKiller&) = delete;
  ~OrphanKiller();

  // For a worker that could not be killed, and is not worth waiting for again.
  void spare(int pid) { spared_.insert(pid); }

 private:
  std::set<int> spared_;  // Also whatever gpulife had before, such as a shell's `>(tee log)`.
  int was_subreaper_ = 0;
};

}  // namespace gpulife
