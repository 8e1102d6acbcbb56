#include "program/trace_series.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "linux/signals.hpp"
#include "program/driver_spans.hpp"
#include "record/text/failure_text.hpp"
#include "support/clock.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

using trace::Process;

// With the launches that the threads have counted by themselves.
auto call_totals(const Process& process) {
  auto calls = process.calls;
  for (const auto& thread : launching_threads(process)) {
    for (const auto& total : thread.totals) {
      auto& call = calls.at(total.call % calls.size());
      call.calls += total.calls;
      call.nanoseconds += total.nanoseconds;
    }
  }
  return calls;
}

std::int64_t last_heard_of(const Process& process) {
  auto last_ns = std::max({process.exiting_ns, process.last_call_ns, process.accounted_until_ns});
  for (const auto& thread : launching_threads(process))
    last_ns = std::max(last_ns, thread.latest.begin_ns + thread.latest.duration_ns);
  return last_ns;
}

void add_devices(const Process& process, Series& series, Sample& sample) {
  for (const auto& use :
       std::span(process.devices.data(),
                 std::min<std::size_t>(process.device_count, process.devices.size()))) {
    const auto position = series.devices.size();
    series.devices.push_back({.index = std::max(0, use.number),
                              .name = text_of(use.name),
                              .type = use.is_cpu ? "cpu" : "gpu"});
    const auto count = [&](const char* name, std::int64_t value, const char* unit) {
      sample.metrics[fmt::format("{}.{}", name, position)] = {static_cast<double>(value), unit};
    };
    count(metric_key::contexts, use.contexts, "count");
    auto launches = use.launches;
    for (const auto& thread : launching_threads(process)) launches += thread.by_device.at(position);
    count(metric_key::launches, launches, "count");
    count(metric_key::graph_launches, use.graph_launches, "count");
    count(metric_key::bytes_to_device, use.bytes_to_device, "B");
    count(metric_key::bytes_from_device, use.bytes_from_device, "B");
    count(metric_key::bytes_on_device, use.bytes_on_device, "B");
    if (use.copied_to_or_from) count(metric_key::copied_to_or_from, 1, "flag");
    if (position > 0) continue;
    series.platform = text_of(use.platform);
    series.driver = text_of(use.driver);
  }
  series.gpus = static_cast<int>(series.devices.size());
}

// `end_ns` closes the calls that were still in progress.
void add_calls(const trace::Memory& memory, const Process& process, std::int64_t begin_ns,
               std::int64_t end_ns, Sample& sample) {
  const auto times = trace::activity_until(process, end_ns);
  for (std::size_t i = 0; i < trace::activity_names.size(); ++i) {
    const std::string name = trace::activity_names.at(i);
    const double seconds = span_seconds(times.nanoseconds.at(i));
    if (const auto step = find_named(all_steps, name)) {
      sample.seconds[*step] = seconds;
    } else {
      sample.metrics[name + "_time"] = {seconds, "s"};
    }
  }
  for (const auto& call : call_totals(process)) {
    if (call.calls <= 0) continue;
    sample.profile.push_back({.step = activity_name(call),
                              .kind = "api",
                              .name = text_of(call.name),
                              .calls = static_cast<std::uint64_t>(call.calls),
                              .seconds = span_seconds(call.nanoseconds)});
    if (call.failures <= 0) continue;
    sample.profile.push_back(
        {.step = activity_name(call),
         .kind = "failed",
         .name = text_of(call.name),
         .calls = static_cast<std::uint64_t>(call.failures),
         .code = call.last_error == 0 ? std::nullopt : std::optional(call.last_error)});
  }
  const auto add_single = [&](const char* kind, const trace::Event& event,
                              std::int64_t duration_ns) {
    if (event.begin_ns == 0) return;
    const auto& call = call_of(process, event);
    sample.profile.push_back({.step = activity_name(call),
                              .kind = kind,
                              .name = text_of(call.name),
                              .where = subject_name(memory, event.subject),
                              .seconds = span_seconds(duration_ns),
                              .at = span_seconds(event.begin_ns - begin_ns)});
  };
  for (const auto& event : process.slowest) add_single("slowest", event, event.duration_ns);
  for (const auto& event : calls_in_progress(process))
    add_single("in-progress", event, end_ns - event.begin_ns);
}

void add_observations(const Process& process, std::int64_t begin_ns, Sample& sample) {
  const auto note = [&](const std::string& name, double value, const char* unit) {
    if (value > 0) sample.metrics[name] = {value, unit};
  };
  if (process.first_launch_ns != 0) {
    sample.metrics[metric_key::first_launch] = {span_seconds(process.first_launch_ns - begin_ns),
                                                "s"};
    sample.metrics[metric_key::driver_before_launch] = {
        span_seconds(process.driver_ns_before_launch), "s"};
  }
  for (std::size_t i = 0; i < trace::object_names.size(); ++i) {
    note(fmt::format("unreleased_{}", trace::object_names.at(i)),
         static_cast<double>(process.live_objects.at(i)), "count");
  }
  note(metric_key::captured_launches, static_cast<double>(process.captured_launches), "count");
  note(metric_key::repeated_builds, static_cast<double>(process.repeated_builds), "count");
  note(metric_key::repeated_build_time, to_seconds(process.repeated_build_ns), "s");
  note(metric_key::pageable_bytes, static_cast<double>(process.pageable_bytes), "B");
  note(metric_key::pageable_time, to_seconds(process.pageable_ns), "s");
  note(metric_key::pinned_bytes, static_cast<double>(process.pinned_bytes), "B");
  note("destructor_time", to_seconds(process.destructor_ns), "s");
  note(metric_key::keeps_pools, process.keeps_pools ? 1 : 0, "flag");
  note(metric_key::can_span_ranks, process.can_span_ranks ? 1 : 0, "flag");
  note(metric_key::several_streams, process.several_streams ? 1 : 0, "flag");
  note(metric_key::unplaced_work, process.unplaced_work ? 1 : 0, "flag");
  note(metric_key::eager_loading, process.eager_loading ? 1 : 0, "flag");
  note("compiles", process.compiles ? 1 : 0, "flag");
  note(metric_key::forked_after_start, process.forked_after_start ? 1 : 0, "flag");
}

// The call that the process was in, if it was in one.
Failure failure_in(const Sample& sample, std::string error) {
  Failure failure{.error = std::move(error)};
  const auto open = std::ranges::find(sample.profile, "in-progress", &ProfileEntry::kind);
  if (open == sample.profile.end()) return failure;
  failure.step = open->step;
  failure.call = open->name;
  return failure;
}

// Calls that were merely under way when the program became ready are no sign of a hang.
void mark_as_stopped(Sample& sample) {
  sample.metrics[metric_key::stopped_when_ready] = {1, "flag"};
  std::erase_if(sample.profile,
                [](const ProfileEntry& each) { return each.kind == "in-progress"; });
}

void add_ending(const ProgramExecution& run, Sample& sample) {
  sample.total_seconds = span_seconds(run.ended_ns - run.spawned_ns);
  if (run.ready_ns != 0) {
    sample.start.ready_seconds = sample.total_seconds;
    sample.start.ready_event = run.ready_event;
  }
  if (run.stopped == StopCause::ready) mark_as_stopped(sample);
  if (run.ended_well()) return;
  sample.status = status::error;
  if (run.stopped == StopCause::timeout) {
    sample.status = status::timeout;
    auto& failure = sample.failure.emplace(failure_in(sample, ""));
    failure.described =
        fmt::format("stopped by --timeout after {}{}", format_duration(*sample.total_seconds),
                    failure.call.empty() ? "" : ", inside " + failure.call);
  } else if (WIFSIGNALED(run.wait_status)) {
    sample.status = run.signalled ? status::interrupted : status::crash;
    sample.failure = failure_in(sample, signal_name(WTERMSIG(run.wait_status)));
  } else {
    sample.failure =
        failure_in(sample, run.wait_status == 0 ? "it ended before it was ready"
                                                : exit_error(WEXITSTATUS(run.wait_status)));
  }
}

// A parent may learn of one crash twice, if it first looks without reaping.
std::map<int, trace::Crash> crashes_by_process(const trace::Memory& memory,
                                               const ProgramExecution& run) {
  std::map<int, trace::Crash> crashes;
  for (const auto& crash : memory.children.crashes) {
    const bool is_after_stop = run.stopped != StopCause::none && crash.noticed_ns > run.ended_ns;
    if (crash.pid > 0 && !is_after_stop) crashes.emplace(crash.pid, crash);
  }
  return crashes;
}

void mark_as_crashed(Sample& sample, const trace::Crash& crash) {
  sample.status = status::crash;
  sample.failure = failure_in(sample, signal_name(crash.signal));
}

Series process_series(const trace::Memory& memory, const Process& process,
                      const ProgramExecution& run, bool is_main) {
  Series series{.condition = {.workload = "trace", .program = text_of(process.name)}};
  Strings apis;
  for (const auto& api : process.apis_used) {
    if (api[0] != '\0') apis.push_back(text_of(api));
  }
  series.backend = join(apis, "+");
  Sample sample{.started = run.started};
  const auto begin_ns = is_main ? run.spawned_ns : process.started_ns;
  // Only the program's own end is seen exactly; another process is last heard of as it exits.
  const auto last_heard_ns = last_heard_of(process);
  add_devices(process, series, sample);
  const auto seen = run.seen.last_seen_ns.find(process.pid);
  auto alive_until_ns =
      std::max(last_heard_ns, seen == run.seen.last_seen_ns.end() ? 0 : seen->second);
  if (run.stopped != StopCause::none) alive_until_ns = std::min(alive_until_ns, run.ended_ns);
  add_calls(memory, process, begin_ns, is_main ? run.ended_ns : alive_until_ns, sample);
  add_observations(process, begin_ns, sample);
  if (process.exiting_ns != 0) sample.total_seconds = span_seconds(last_heard_ns - begin_ns);
  if (is_main && process.exiting_ns != 0 && run.stopped == StopCause::none)
    sample.seconds[Step::exit] = span_seconds(run.ended_ns - last_heard_ns + process.destructor_ns);
  if (is_main) add_ending(run, sample);
  if (run.stopped == StopCause::ready && process.exiting_ns == 0) mark_as_stopped(sample);
  series.samples.push_back(std::move(sample));
  return series;
}

}  // namespace

std::vector<Series> traced_series(const trace::Memory& memory, const ProgramExecution& run,
                                  const std::string& program, const StartupAccounts* accounts) {
  const auto processes = claimed_processes(memory);
  // After an exec the same process has a second entry.
  const auto main = std::find_if(processes.rbegin(), processes.rend(),
                                 [&](const Process& process) { return process.pid == run.pid; });
  std::vector<Series> all;
  if (main == processes.rend()) {
    Sample sample{.started = run.started};
    add_ending(run, sample);
    all.push_back({.backend = "none",
                   .condition = {.workload = "trace", .program = program},
                   .samples = {sample}});
  } else {
    all.push_back(process_series(memory, *main, run, true));
  }
  if (accounts != nullptr)
    accounts->add_to(all[0].samples[0], main == processes.rend() ? nullptr : &*main);
  std::map<std::string, int> namesakes{{all[0].condition.program, 1}};
  const auto add_child = [&](Series series) -> Sample& {
    auto& name = all.emplace_back(std::move(series)).condition.program;
    if (const int count = ++namesakes[name]; count > 1) name += fmt::format(" #{}", count);
    return all.back().samples[0];
  };
  auto crashes = crashes_by_process(memory, run);
  for (const auto& process : processes) {
    if (main != processes.rend() && &process == &*main) continue;
    auto& sample = add_child(process_series(memory, process, run, false));
    if (accounts != nullptr) accounts->add_to(sample, &process);
    if (const auto crash = crashes.extract(process.pid)) mark_as_crashed(sample, crash.mapped());
  }
  for (const auto& [pid, crash] : crashes) {
    mark_as_crashed(add_child({.backend = "none",
                               .condition = {.workload = "trace", .program = text_of(crash.name)},
                               .samples = {{.started = run.started}}}),
                    crash);
  }
  return all;
}

}  // namespace gpulife
