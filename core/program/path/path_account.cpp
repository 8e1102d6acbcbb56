#include "program/path/path_account.hpp"

#include <algorithm>
#include <deque>

#include "program/path/path_tuning.hpp"
#include "record/step.hpp"
#include "support/clock.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// A process's own account names a busy child for its waits. On the path no child was awaited.
StartupPart part_of_step(const PathStep& step) {
  const auto& period = *step.period;
  if (step.starts_child) return {startup_kind::cpu, "starting a process"};
  if (period.part->kind != startup_kind::child) return *period.part;
  const auto& name = period.sampled->wait_name;
  return {name.empty() ? startup_kind::unexplained : startup_kind::wait, name};
}

void widen(std::optional<WorkerSpread>& spread, double seconds) {
  if (!spread) spread = WorkerSpread{0, seconds, seconds};
  ++spread->processes;
  spread->least_seconds = std::min(spread->least_seconds, seconds);
  spread->most_seconds = std::max(spread->most_seconds, seconds);
}

// The time of one process in each kind, for each of the equal cells of a chart's clock.
class LaneCells {
 public:
  LaneCells(std::int64_t begin_ns, std::int64_t end_ns)
      : begin_ns_(begin_ns),
        end_ns_(end_ns),
        cell_ns_((end_ns - begin_ns) / path_tuning::lane_cells + 1) {}

  // Time on the path counts double, since it is among the process's own time too.
  void add(const std::string& kind, bool on_path, std::int64_t from_ns, std::int64_t to_ns) {
    for (to_ns = std::min(to_ns, end_ns_); from_ns < to_ns;) {
      const auto cell = (from_ns - begin_ns_) / cell_ns_;
      const auto until_ns = std::min(to_ns, begin_ns_ + (cell + 1) * cell_ns_);
      cells_[cell][{kind, on_path}] += (on_path ? 2 : 1) * (until_ns - from_ns);
      from_ns = until_ns;
    }
  }

  std::vector<LanePeriod> periods() const {
    std::vector<LanePeriod> periods;
    for (const auto& [cell, times] : cells_) {
      const auto& [kind, on_path] =
          std::ranges::max_element(times, {}, [](const auto& each) { return each.second; })->first;
      if (periods.empty() || periods.back().kind != kind || periods.back().on_path != on_path)
        periods.push_back({kind, to_seconds(cell * cell_ns_), 0, on_path});
      periods.back().seconds =
          to_seconds(std::min((cell + 1) * cell_ns_, end_ns_ - begin_ns_)) - periods.back().at;
    }
    return periods;
  }

 private:
  std::int64_t begin_ns_;
  std::int64_t end_ns_;
  std::int64_t cell_ns_;
  std::map<std::int64_t, std::map<std::pair<std::string, bool>, std::int64_t>> cells_;
};

// `calls` has one of each process.
std::optional<OverlappingCall> overlap_among(const std::vector<const DriverSpan*>& calls) {
  std::optional<WorkerSpread> largest;
  std::optional<double> alone_seconds;
  for (const auto* call : calls) {
    std::optional<WorkerSpread> together;
    for (const auto* other : calls) {
      if (other->begin_ns < call->end_ns && call->begin_ns < other->end_ns)
        widen(together, to_seconds(other->end_ns - other->begin_ns));
    }
    if (together->processes == 1)
      alone_seconds = std::max(alone_seconds.value_or(0), together->most_seconds);
    std::optional<WorkerSpread> at_once;
    for (const auto* other : calls) {
      if (other->begin_ns <= call->begin_ns && call->begin_ns < other->end_ns)
        widen(at_once, to_seconds(other->end_ns - other->begin_ns));
    }
    if (!largest || at_once->processes > largest->processes) largest = at_once;
  }
  if (!largest || largest->processes < 2) return std::nullopt;
  return OverlappingCall{calls[0]->call, *largest, alone_seconds};
}

}  // namespace

std::vector<StartupPart> parts_on_path(const TracedJob& job, const std::vector<PathStep>& steps) {
  std::deque<StartupPart> renamed;
  std::map<std::string, std::vector<AccountPeriod>> by_title;
  for (const auto& step : steps) {
    auto& period = by_title[job.processes[step.process].title].emplace_back(*step.period);
    period.begin_ns = step.begin_ns;
    period.end_ns = step.end_ns;
    if (step.starts_child || period.part->kind == startup_kind::child)
      period.part = &renamed.emplace_back(part_of_step(step));
  }
  std::vector<StartupPart> parts;
  for (const auto& [title, periods] : by_title) {
    for (auto& part : account_of(periods, steps.back().begin_ns, steps.front().end_ns))
      parts.emplace_back(std::move(part)).process = title;
  }
  sort_descending_by(parts, &StartupPart::seconds);
  return parts;
}

void add_worker_spreads(const TracedJob& job, std::int64_t ready_ns,
                        const std::map<std::size_t, std::int64_t>& own_ready_ns,
                        std::vector<StartupPart>& parts) {
  using Key = std::tuple<std::string, std::string, std::string>;
  std::map<Key, std::optional<WorkerSpread>> spreads;
  for (std::size_t index = 1; index < job.processes.size(); ++index) {
    const auto& process = job.processes[index];
    if (process.begin_ns >= ready_ns) continue;
    const auto own = own_ready_ns.find(index);
    const auto until_ns =
        std::min(process.end_ns, own == own_ready_ns.end() ? ready_ns : own->second);
    std::map<Key, double> seconds;
    for (const auto& part : account_of(process.periods, process.begin_ns, until_ns))
      seconds[{process.title, part.kind, part.name}] += part.seconds;
    for (const auto& [key, sum] : seconds) widen(spreads[key], sum);
  }
  for (auto& part : parts) {
    const auto& spread = spreads[{part.process, part.kind, part.name}];
    if (spread && spread->processes > 1) part.workers = spread;
  }
}

std::vector<ProcessLane> lanes_of(const TracedJob& job, const std::vector<PathStep>& steps) {
  const auto begin_ns = steps.back().begin_ns;
  const auto end_ns = steps.front().end_ns;
  // By the time on the path, and then by the time alive.
  std::map<std::size_t, std::pair<std::int64_t, std::int64_t>> weights;
  for (const auto& step : steps) weights[step.process].first += step.end_ns - step.begin_ns;
  std::vector<std::size_t> chosen;
  for (std::size_t index = 0; index < job.processes.size(); ++index) {
    const auto& process = job.processes[index];
    if (process.begin_ns >= end_ns) continue;
    weights[index].second = process.end_ns - process.begin_ns;
    chosen.push_back(index);
  }
  sort_descending_by(chosen, [&](std::size_t index) {
    return std::pair{index == 0, weights[index]};
  });
  chosen.resize(std::min(chosen.size(), path_tuning::most_lanes));
  std::ranges::sort(chosen);
  std::vector<ProcessLane> lanes;
  for (const auto index : chosen) {
    const auto& process = job.processes[index];
    LaneCells cells(begin_ns, end_ns);
    for (const auto& period : process.periods)
      cells.add(period.part->kind, false, period.begin_ns, std::min(period.end_ns, process.end_ns));
    for (const auto& step : steps) {
      if (step.process == index)
        cells.add(part_of_step(step).kind, true, step.begin_ns, step.end_ns);
    }
    lanes.push_back({process.title, cells.periods()});
  }
  return lanes;
}

std::vector<OverlappingCall> overlapping_calls(const std::vector<DriverSpan>& spans) {
  // A process's first such call does the work, and its later ones only find it done.
  std::map<std::string, std::map<int, const DriverSpan*>> first_calls;
  for (const auto& span : spans) {
    const auto step = find_named(all_steps, span.activity);
    if (!span.finished || (step != Step::discovery && step != Step::context) ||
        span.end_ns - span.begin_ns < path_tuning::least_overlapping_call_ns)
      continue;
    auto*& first = first_calls[span.call][span.pid];
    if (first == nullptr || span.begin_ns < first->begin_ns) first = &span;
  }
  std::vector<OverlappingCall> overlaps;
  for (const auto& [name, by_process] : first_calls) {
    std::vector<const DriverSpan*> calls;
    for (const auto& [pid, call] : by_process) calls.push_back(call);
    if (const auto overlap = overlap_among(calls)) overlaps.push_back(*overlap);
  }
  sort_descending_by(overlaps, [](const auto& overlap) { return overlap.spread.most_seconds; });
  return overlaps;
}

}  // namespace gpulife
