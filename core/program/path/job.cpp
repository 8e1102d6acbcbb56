#include "program/path/job.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "program/path/path_tuning.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// A driver call or a library's loading is work, whatever it waits for.
bool may_wait_for_process(const AccountPeriod& period) {
  constexpr std::array ways{Blocked::child, Blocked::sleep,   Blocked::thread,    Blocked::pipe,
                            Blocked::poll,  Blocked::network, Blocked::file_lock, Blocked::unknown};
  return period.part == &period.sampled->part &&
         std::ranges::count(ways, period.sampled->blocked) > 0;
}

std::vector<ProcessWait> unbroken_waits(const std::vector<AccountPeriod>& periods) {
  std::vector<ProcessWait> waits;
  for (const auto& period : periods) {
    if (!may_wait_for_process(period)) continue;
    const ProcessWait wait{period.begin_ns, period.end_ns, period.sampled};
    auto* last = waits.empty() ? nullptr : &waits.back();
    if (last != nullptr && last->end_ns == wait.begin_ns && last->name() == wait.name() &&
        last->activity->blocked == wait.activity->blocked &&
        last->activity->awaited_pid == wait.activity->awaited_pid) {
      last->end_ns = wait.end_ns;
    } else {
      waits.push_back(wait);
    }
  }
  return waits;
}

// To the looks, a loop of sleeps is one sleep. It is divided where the thread waited anew.
std::vector<ProcessWait> single_waits(const JobProcess& process, std::int64_t tolerance_ns) {
  const auto& anew = process.seen->waited_ns;
  std::vector<ProcessWait> waits;
  for (auto wait : unbroken_waits(process.periods)) {
    auto mark = std::ranges::lower_bound(anew, wait.begin_ns);
    wait.is_new =
        mark != anew.end() && *mark <= std::min(wait.end_ns, wait.begin_ns + tolerance_ns);
    if (wait.is_new) ++mark;
    for (; mark != anew.end() && *mark <= wait.end_ns; ++mark) {
      waits.emplace_back(wait).end_ns = *mark;
      wait.begin_ns = *mark;
      wait.is_new = true;
    }
    wait.is_open = !process.seen->ended && wait.end_ns >= process.end_ns;
    waits.push_back(wait);
  }
  return waits;
}

void add_progress_signs(const JobProcess& process, std::size_t index,
                        std::vector<ProgressSign>& signs) {
  using Kind = ProgressSign::Kind;
  std::map<std::pair<Kind, std::string_view>, std::vector<std::int64_t>> earlier;
  const auto add = [&](std::int64_t at_ns, Kind kind, std::string_view name) {
    auto& times = earlier[{kind, name}];
    signs.push_back({at_ns, index, kind});
    if (times.size() >= path_tuning::routine_repeats)
      signs.back().routine_since_ns = times[times.size() - path_tuning::routine_repeats];
    times.push_back(at_ns);
  };
  for (const auto at_ns : process.seen->wrote_ns) add(at_ns, Kind::wrote, "");
  for (const auto& wait : process.waits) {
    const bool sleeps = wait.activity->blocked == Blocked::sleep;
    if (wait.is_new)
      add(wait.begin_ns, sleeps ? Kind::began_to_sleep : Kind::began_to_wait, wait.name());
  }
  if (process.seen->ended) add(process.end_ns, Kind::ended, "");
}

// The tracer can announce a process before any look has found its parent.
std::vector<const ObservedProcess*> parents_first(const Observations& observations) {
  std::vector<const ObservedProcess*> order;
  std::map<int, const ObservedProcess*> unplaced;
  for (const auto& seen : observations.processes) unplaced.emplace(seen.pid, &seen);
  std::set<const ObservedProcess*> placed;
  for (const auto& seen : observations.processes) {
    const auto position = std::ssize(order);
    for (const auto* next = &seen; next != nullptr && placed.insert(next).second;) {
      order.insert(order.begin() + position, next);
      unplaced.erase(next->pid);
      const auto parent = unplaced.find(next->parent);
      next = parent == unplaced.end() ? nullptr : parent->second;
    }
  }
  return order;
}

bool is_in_driver(const AccountPeriod& period) {
  const auto& kind = period.part->kind;
  return period.part != &period.sampled->part &&
         (kind == startup_kind::driver || kind == startup_kind::compile);
}

// A driver may run a linker or a compiler. That time is the call's, and the process is no worker.
bool lives_in_driver_call(const JobProcess& child, const JobProcess& parent,
                          std::int64_t tolerance_ns) {
  const auto until_ns = std::max(child.begin_ns + 1, child.end_ns - tolerance_ns);
  for (auto at_ns = child.begin_ns; at_ns < until_ns;) {
    const auto* period = parent.period_before(at_ns + 1);
    if (period == nullptr || !is_in_driver(*period)) return false;
    at_ns = period->end_ns;
  }
  return std::ranges::none_of(child.periods, is_in_driver);
}

template <class Span>
const Span* span_before(const std::vector<Span>& spans, std::int64_t at_ns) {
  const auto found = std::ranges::lower_bound(spans, at_ns, {}, &Span::end_ns);
  return found == spans.end() || found->begin_ns >= at_ns ? nullptr : &*found;
}

}  // namespace

const AccountPeriod* JobProcess::period_before(std::int64_t at_ns) const {
  return span_before(periods, at_ns);
}

const ProcessWait* JobProcess::wait_before(std::int64_t at_ns) const {
  return span_before(waits, at_ns);
}

TracedJob::TracedJob(const Observations& observations, int program_pid, std::int64_t begin_ns,
                     std::int64_t end_ns, const PeriodsOf& periods_of)
    : tolerance_ns(path_tuning::hand_over_ns + 2 * observations.gap_ns) {
  std::map<int, std::size_t> by_pid;
  // The driver's own processes, each with the place of the process whose call they serve.
  std::map<int, std::size_t> served;
  for (const auto* each : parents_first(observations)) {
    const auto& seen = *each;
    if (seen.slices.empty() || (processes.empty() && seen.pid != program_pid)) continue;
    JobProcess process{.seen = &seen,
                       .title = seen.title.empty() ? "a process" : seen.title,
                       .begin_ns = processes.empty() ? begin_ns : std::max(begin_ns, seen.begin_ns),
                       .end_ns = std::max(seen.slices.back().until_ns, seen.gone_ns)};
    // A daemon whose parent was never seen counts as the program's child.
    if (const auto parent = by_pid.find(seen.parent); parent != by_pid.end())
      process.parent = parent->second;
    if (const auto caller = served.find(seen.parent); caller != served.end())
      process.parent = caller->second;
    if (!processes.empty() && seen.title == processes[process.parent].seen->title)
      process.title += " (child)";
    process.periods = periods_of(seen, process.begin_ns, std::max(end_ns, process.end_ns));
    if (!processes.empty() &&
        lives_in_driver_call(process, processes[process.parent], tolerance_ns)) {
      served[seen.pid] = process.parent;
      continue;
    }
    served.erase(seen.pid);
    process.waits = single_waits(process, tolerance_ns);
    add_progress_signs(process, processes.size(), signs);
    by_pid[seen.pid] = processes.size();
    processes.push_back(std::move(process));
  }
  sort_by(signs, &ProgressSign::at_ns);
}

std::optional<std::size_t> TracedJob::find(int pid) const {
  for (auto index = processes.size(); index-- > 0;) {
    if (processes[index].seen->pid == pid) return index;
  }
  return std::nullopt;
}

bool TracedJob::descends_from(std::size_t process, std::size_t ancestor) const {
  while (process > ancestor) {
    process = processes[process].parent;
    if (process == ancestor) return true;
  }
  return false;
}

std::span<const ProgressSign> TracedJob::signs_between(std::int64_t from_ns,
                                                       std::int64_t to_ns) const {
  const auto first = std::ranges::lower_bound(signs, from_ns, {}, &ProgressSign::at_ns);
  return {first, std::ranges::upper_bound(first, signs.end(), to_ns, {}, &ProgressSign::at_ns)};
}

}  // namespace gpulife
