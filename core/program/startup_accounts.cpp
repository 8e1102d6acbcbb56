#include "program/startup_accounts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "linux/address_space.hpp"
#include "program/driver_spans.hpp"
#include "program/observer/evidence.hpp"
#include "program/requested_work.hpp"
#include "support/clock.hpp"

namespace gpulife {
namespace {

StartupPart part_of(const DriverSpan& span) {
  const bool builds = span.activity == "build";
  return {builds ? startup_kind::compile : startup_kind::driver,
          call_title(span.call, span.subject)};
}

StartupPart part_of(trace::OwnWork work) {
  if (work == trace::OwnWork::restart) return {startup_kind::tracer, "starting the process again"};
  return {startup_kind::tracer,
          work == trace::OwnWork::pause ? "waiting for gpulife" : "following the loader"};
}

// So that the timeline's row of a process's account is no thread's: none has so high a number.
constexpr int account_row = 1 << 23;

}  // namespace

StartupAccounts::StartupAccounts(const trace::Memory& memory, const Observations& observations,
                                 const ProgramExecution& run)
    : memory_(memory), observations_(observations), run_(run) {
  spans_.try_emplace(run.pid);
  for (const auto& process : claimed_processes(memory)) spans_.try_emplace(process.pid);
  for (const auto& span : driver_spans(memory, run.ended_ns)) {
    // Only a timeline has these, and the account must be the same with and without one.
    if (span.end_ns - span.begin_ns < trace::shortest_logged_ns) continue;
    spans_[span.pid].push_back(
        {span.thread, span.begin_ns, span.end_ns, part_of(span), span.activity == "wait"});
  }
  for (const auto& process : observations.processes) {
    for (const auto& period : process.work.compiling)
      spans_[process.pid].push_back({period.thread, period.begin_ns, period.end_ns, period.part});
  }
  for (const auto& span : claimed_spans(memory.startup)) {
    if (span.begin_ns == 0) continue;
    const auto path = path_of(span);
    spans_[span.pid].push_back(
        {span.thread,
         span.begin_ns,
         span.end_ns == 0 ? run.ended_ns : span.end_ns.load(),
         {startup_kind::library,
          path.empty() ? "the program itself" : std::string(last_component(path))}});
  }
  const auto& own = memory.startup.own_spans;
  for (const auto& span :
       std::span(own.data(), std::min<std::size_t>(memory.startup.own_spans_claimed, own.size()))) {
    if (span.end_ns > span.begin_ns)
      spans_[span.pid].push_back({span.thread, span.begin_ns, span.end_ns, part_of(span.work)});
  }
  follow_job();
}

const ObservedProcess& StartupAccounts::observed(int pid) const {
  static const ObservedProcess unseen;
  const auto& all = observations_.processes;
  const auto found = std::ranges::find(all.rbegin(), all.rend(), pid, &ObservedProcess::pid);
  return found == all.rend() ? unseen : *found;
}

StartupAccounts::Life StartupAccounts::life_of(const trace::Process* traced) const {
  const bool is_main = traced == nullptr || traced->pid == run_.pid;
  Life life{run_.spawned_ns, traced == nullptr ? 0 : traced->first_launch_done_ns, run_.ended_ns,
            ready_event::first_kernel};
  if (!is_main) {
    const auto& seen = observed(traced->pid);
    life.begin_ns =
        seen.pid == 0 ? traced->started_ns : std::min(seen.begin_ns, traced->started_ns);
    life.end_ns = std::max({traced->exiting_ns, traced->last_call_ns, life.ready_ns,
                            seen.slices.empty() ? 0 : seen.slices.back().until_ns});
  } else if (!run_.ready_event.empty()) {
    life.ready_ns = run_.ready_ns;
    life.ready_event = run_.ready_event;
  } else if (life.ready_ns == 0) {
    life.ready_ns = memory_.first_launch_done_ns;
  }
  if (is_main && life.ready_ns == 0 && run_.ended_well()) {
    life.ready_ns = life.end_ns;
    life.ready_event = ready_event::exit;
  }
  if (run_.stopped != StopCause::none) life.end_ns = std::min(life.end_ns, run_.ended_ns);
  // The program can scribble on these times.
  life.begin_ns = std::clamp(life.begin_ns, run_.spawned_ns, run_.ended_ns);
  if (observations_.stopped_ns != 0 && life.ready_ns != 0)
    life.end_ns = std::min(life.end_ns, std::max(life.ready_ns, observations_.stopped_ns));
  if (life.ready_ns < life.begin_ns || life.ready_ns > life.end_ns) life.ready_ns = 0;
  return life;
}

std::vector<AccountPeriod> StartupAccounts::periods(int pid, const Life& life) const {
  static const std::vector<TimedSpan> none;
  const auto spans = spans_.find(pid);
  const auto& seen = observed(pid);
  return periods_of(seen.pid == 0 ? ObservedProcess{.pid = pid} : seen,
                    spans == spans_.end() ? none : spans->second, life.begin_ns, life.end_ns);
}

StartupEvidence StartupAccounts::evidence_of(int pid, const trace::Process* traced,
                                             const Life& life) const {
  const auto& seen = observed(pid);
  StartupEvidence evidence{.driver_start = seen.driver_start,
                           .caches = caches_of(seen, run_.started, SystemRoot::from_environment()),
                           .unobserved = seen.unobserved};
  add_requested_work(evidence, memory_, traced, seen.work);
  if (auto& start = evidence.driver_start; start && traced != nullptr) {
    start->at = to_seconds(std::max<std::int64_t>(0, seen.driver_start_ns - life.begin_ns));
    start->library = text_of(traced->started_by);
  }
  if (pid == run_.pid) {
    std::set<int> gpu_users;
    for (const auto& process : claimed_processes(memory_)) {
      if (process.device_count > 0) gpu_users.insert(process.pid);
    }
    evidence.repeated_imports = repeated_imports(observations_, gpu_users);
  }
  if (memory_.startup.spans_claimed > memory_.startup.spans.size())
    evidence.unobserved.emplace_back(
        "The program loaded so many libraries that the later ones are not named.");
  const auto stopped_ns = observations_.stopped_ns;
  if (stopped_ns != 0 && stopped_ns < (life.ready_ns == 0 ? life.end_ns : life.ready_ns))
    evidence.unobserved.emplace_back(
        "gpulife stopped watching before a process was ready, so part of its start was not seen.");
  return evidence;
}

void StartupAccounts::add_to(Sample& sample, const trace::Process* traced) const {
  const int pid = traced == nullptr ? run_.pid : traced->pid;
  const auto life = life_of(traced);
  const auto all = periods(pid, life);
  sample.start.parts =
      account_of(all, life.begin_ns, life.ready_ns == 0 ? life.end_ns : life.ready_ns);
  sample.start.evidence = evidence_of(pid, traced, life);
  add_job(sample.start, pid, life);
  if (life.ready_ns == 0) return;
  sample.start.ready_seconds = to_seconds(life.ready_ns - life.begin_ns);
  sample.start.ready_event = life.ready_event;
  sample.start.after_ready = account_of(all, life.ready_ns, life.end_ns);
}

void StartupAccounts::add_to(Timeline& timeline) const {
  std::map<int, const trace::Process*> processes{{run_.pid, nullptr}};
  for (const auto& process : claimed_processes(memory_)) processes[process.pid] = &process;
  for (const auto& [pid, traced] : processes) {
    const int row = account_row + pid % account_row;
    timeline.thread_names[{pid, row}] = "account";
    const StartupPart* last = nullptr;
    for (const auto& period : periods(pid, life_of(traced))) {
      const auto& part = *period.part;
      if (last == nullptr || last->kind != part.kind || last->name != part.name) {
        timeline.spans.push_back({trim(part.kind + " " + part.name), "account", pid, row,
                                  to_seconds(period.begin_ns - run_.spawned_ns)});
      }
      timeline.spans.back().seconds += to_seconds(period.end_ns - period.begin_ns);
      last = &part;
    }
  }
}

}  // namespace gpulife
