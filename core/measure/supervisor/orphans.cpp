#include "measure/supervisor/orphans.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <vector>

#include "linux/processes.hpp"
#include "measure/lifecycle_tuning.hpp"
#include "support/clock.hpp"

namespace gpulife {
namespace {

// gpulife's descendants, without the given ones and theirs.
std::vector<int> descendants_except(const std::set<int>& spared) {
  siginfo_t ignored{};
  // The usual case costs one system call, and no walk through /proc.
  if (waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) != 0) return {};
  return Descendants(getpid(), spared).look();
}

}  // namespace

OrphanKiller::OrphanKiller() {
  for (const int pid : descendants_except({})) spare(pid);
  prctl(PR_GET_CHILD_SUBREAPER, &was_subreaper_);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

OrphanKiller::~OrphanKiller() {
  const double give_up = monotonic_seconds() + seconds_to_reap_orphans;
  for (bool any_left = true; any_left;) {
    const auto orphans = descendants_except(spared_);
    for (const int pid : orphans) ::kill(pid, SIGKILL);
    any_left = !orphans.empty() && monotonic_seconds() < give_up;
    if (any_left) usleep(1000);
    for (const int pid : orphans) waitpid(pid, nullptr, WNOHANG);
  }
  prctl(PR_SET_CHILD_SUBREAPER, was_subreaper_);
}

}  // namespace gpulife
