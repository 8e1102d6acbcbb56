#include <algorithm>
#include <cstdlib>
#include <set>

#include "program/observer/evidence.hpp"
#include "program/path/path_account.hpp"
#include "program/requested_work.hpp"
#include "program/startup_accounts.hpp"
#include "support/sorting.hpp"

// The part of a run's accounts that concerns all of its processes together.
namespace gpulife {

void StartupAccounts::follow_job() {
  job_.emplace(observations_, run_.pid, run_.spawned_ns, run_.ended_ns,
               [&](const ObservedProcess& seen, std::int64_t begin_ns, std::int64_t end_ns) {
                 return periods_of(seen, spans_[seen.pid], begin_ns, end_ns);
               });
}

// The process that became ready, or else the program itself.
std::size_t StartupAccounts::last_on_path(const Life& life) const {
  if (life.ready_ns == 0 || life.ready_event == ready_event::exit) return 0;
  int pid = run_.ready_pid;
  if (life.ready_event == ready_event::first_kernel) {
    const auto traced = claimed_processes(memory_);
    const auto first = std::ranges::min_element(traced, {}, [&](const trace::Process& process) {
      return std::abs(static_cast<double>(process.first_launch_done_ns) -
                      static_cast<double>(life.ready_ns));
    });
    if (first != traced.end()) pid = first->pid;
  }
  const auto known = job_->find(pid);
  return known ? *known : process_acting_at(*job_, life.ready_ns);
}

// A process that calls no driver has no series, so the program's own evidence speaks for it.
void StartupAccounts::add_evidence_on_path(const std::vector<PathStep>& steps,
                                           StartupEvidence& evidence) const {
  std::set<int> done{run_.pid};
  for (const auto& process : claimed_processes(memory_)) done.insert(process.pid);
  for (const auto& step : steps) {
    const auto& process = job_->processes[step.process];
    if (!done.insert(process.seen->pid).second) continue;
    for (const auto& sentence : process.seen->unobserved) add_once(evidence.unobserved, sentence);
    StartupEvidence own;
    add_requested_work(own, memory_, nullptr, process.seen->work);
    evidence.large_imports.insert(evidence.large_imports.end(), own.large_imports.begin(),
                                  own.large_imports.end());
    for (auto& cache : caches_of(*process.seen, run_.started, SystemRoot::from_environment())) {
      if (cache.problem.empty()) continue;
      cache.process = process.title;
      const auto known = std::ranges::find(evidence.caches, cache.owner, &CacheUse::owner);
      if (known == evidence.caches.end()) {
        evidence.caches.push_back(cache);
      } else if (known->problem.empty() || cache.seconds > known->seconds) {
        *known = cache;
      }
    }
  }
  sort_descending_by(evidence.large_imports, &LargeImport::seconds);
}

void StartupAccounts::add_job(ProcessStart& start, int pid, const Life& life) const {
  const auto& job = *job_;
  if (const auto index = job.find(pid)) start.process = job.processes[*index].title;
  const auto ready_ns = life.ready_ns == 0 ? life.end_ns : life.ready_ns;
  if (pid != run_.pid || job.processes.size() < 2 || ready_ns <= life.begin_ns) return;
  start.evidence->overlapping_calls = overlapping_calls(driver_spans(memory_, run_.ended_ns));
  if (ready_ns < life.end_ns)
    start.path_after_ready = parts_on_path(job, path_through(job, 0, ready_ns, life.end_ns));
  if (job.processes[1].begin_ns >= ready_ns) return;

  const auto steps = path_through(job, last_on_path(life), life.begin_ns, ready_ns);
  start.path = parts_on_path(job, steps);
  start.lanes = lanes_of(job, steps);
  add_evidence_on_path(steps, *start.evidence);
  // The first rank's kernel must not cut short what the others are seen to take.
  std::map<std::size_t, std::int64_t> own_ready_ns;
  for (const auto& process : claimed_processes(memory_)) {
    const auto index = job.find(process.pid);
    if (index && life.ready_event == ready_event::first_kernel && process.first_launch_done_ns != 0)
      own_ready_ns[*index] = process.first_launch_done_ns;
  }
  add_worker_spreads(job, ready_ns, own_ready_ns, start.path);
}

}  // namespace gpulife
