#include "program/program_executor.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <memory>
#include <set>

#include "linux/listening_port.hpp"
#include "linux/processes.hpp"
#include "measure/node/environment.hpp"
#include "measure/supervisor/worker_executor.hpp"
#include "program/driver_spans.hpp"
#include "program/kept_results.hpp"
#include "program/observer/observer.hpp"
#include "program/program_execution.hpp"
#include "program/trace_series.hpp"
#include "record/note_kind.hpp"
#include "record/text/failure_text.hpp"
#include "support/descriptor.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

const NoteKind ran_untraced{
    "ran-untraced",
    "{} ran without the tracer: it is static or setuid, or its environment was cleared.",
    {Privacy::program},
    NoteKind::Coverage::gap};
const NoteKind calls_unseen{"driver-not-wrapped",
                            "The tracer could not follow every call to {}.",
                            {Privacy::program},
                            NoteKind::Coverage::gap};
const NoteKind processes_dropped{
    "processes-dropped",
    "Only the first {} of {} processes that called a driver were recorded.",
    {Privacy::harmless, Privacy::harmless},
    NoteKind::Coverage::gap};
const NoteKind left_running{"left-running",
                            "{} went on running after the program had ended.",
                            {Privacy::program},
                            NoteKind::Coverage::gap};

// Short helpers matter only while the trace could be taken to say that no GPU was used. Python runs
// glibc's static ldconfig to find a library, and that never uses one.
Strings untraced_programs(const trace::Memory& memory, const ProgramExecution& run) {
  constexpr std::int64_t longest_exec_ns = 100'000'000;
  auto names = run.seen.untraced;
  for (const auto& start : memory.children.starts) {
    // A program that was stopped may have been between its exec and the tracer's start.
    const bool had_time =
        run.stopped == StopCause::none || start.exec_ns < run.ended_ns - longest_exec_ns;
    if (start.exec_ns > start.loaded_ns && had_time &&
        (start.pid == run.pid || memory.first_launch_done_ns == 0))
      add_once(names, text_of(start.name));
  }
  std::erase_if(names,
                [](const auto& name) { return name == "ldconfig" || name == "ldconfig.real"; });
  return names;
}

// Why calls may be missing from a trace; empty if every process was traced throughout.
Notes blind_spots(const trace::Memory& memory, const ProgramExecution& run,
                  const std::string& program) {
  Notes spots;
  auto untraced = untraced_programs(memory, run);
  if (memory.first_pid != run.pid && untraced.empty()) untraced.push_back(program);
  for (const auto& name : untraced) spots.push_back(ran_untraced(name));
  if (const auto driver = text_of(memory.unseen_driver); !driver.empty())
    spots.push_back(calls_unseen(driver));
  if (memory.processes_claimed > memory.processes.size()) {
    spots.push_back(processes_dropped(memory.processes.size(), memory.processes_claimed.load()));
  }
  return spots;
}

const NoteKind prepare_failed{"prepare-failed",
                              "The runs ended early, since the command of --prepare failed: {}{}.",
                              {Privacy::message, Privacy::withheld}};
const NoteKind port_taken{
    "port-taken",
    "The program was not run again, since something already listens on port {}.",
    {Privacy::harmless}};
const NoteKind leftovers_stopped{
    "leftovers-stopped",
    "gpulife stopped {}, which the program had left running. That work is not in the times.",
    {Privacy::program}};
const NoteKind input_silent{
    "input-silent",
    "Standard input sent {} and then nothing for {}, so each run got only that. If more was to "
    "come, save it to a file and redirect that.",
    {Privacy::harmless, Privacy::harmless}};

// Each library that some process mapped.
Fields mapped_libraries(const trace::StartupMemory& startup) {
  std::set<std::string> paths;
  const auto count = std::min<std::size_t>(startup.spans_claimed, startup.spans.size());
  for (std::size_t i = 0; i < count; ++i) paths.insert(text_of(startup.spans.at(i).path));
  Fields fields;
  for (const auto& path : paths) fields.emplace_back(mapped_library_field, path);
  return fields;
}

// The file of the memory that the tracers fill. Nothing of it is ever on disk.
Descriptor make_trace_file() {
  Descriptor file(memfd_create("gpulife-trace", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  if (!file || ftruncate(file.get(), sizeof(trace::Memory)) != 0)
    throw_errno("cannot allocate shared memory for the trace");
  fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
  return file;
}

// The processes open the memory by a path, so that they may close whatever descriptors they like.
void add_tracer(EnvironmentChanges& changes, const std::string& tracer, const Descriptor& memory) {
  if (contains(tracer, ":"))
    throw std::runtime_error("the tracer cannot be loaded from " + tracer +
                             ". Move gpulife to a path without a colon.");
  const auto theirs = fact(environment_with(changes), "LD_AUDIT");
  changes["LD_AUDIT"] = theirs.empty() ? tracer : tracer + ":" + theirs;
  changes[trace::memory_variable] = process_path(getpid(), fmt::format("fd/{}", memory.get()));
}

// The tracer may have been there to see the first kernel, but its times are not to be compared.
Sample as_seen_from_outside(const Sample& sample) {
  return {.status = sample.status,
          .started = sample.started,
          .total_seconds = sample.total_seconds,
          .start = {.ready_seconds = sample.start.ready_seconds,
                    .ready_event = sample.start.ready_event},
          .failure = sample.failure};
}

// Of a failed run, only the last lines are kept, and they are its errors if it printed any.
void add_output(const ProgramExecution& run, Sample& sample) {
  constexpr std::size_t most_bytes = 1000;
  if (run.signalled) sample.status = status::interrupted;
  if (run.start_error != 0) {
    sample.failure = {.described = "it cannot be started: " + errno_text(run.start_error)};
  } else if (sample.status == status::timeout) {
    sample.failure->described = fmt::format(
        "it {} within {}",
        run.ready_event.empty() || run.ready_event == ready_event::exit ? "did not end"
                                                                        : "was not ready",
        format_duration(sample.total_seconds.value_or(0)));
  } else if (sample.status == status::error) {
    sample.failure->described = sample.failure->error;
  }
  auto text = sample.ok() ? "" : trim(run.errors.empty() ? run.output : run.errors);
  if (text.size() > most_bytes) {
    text.erase(0, text.size() - most_bytes);
    text.erase(0, text.find('\n') + 1);
  }
  if (!text.empty()) sample.output = {.text = std::move(text)};
}

// Says why a run never got ready, where gpulife knows more than that.
void explain_missed_ready(const ProgramExecution& run, const Notes& unseen, Sample& sample) {
  if (!run.missed_ready() || !sample.failure || run.signalled) return;
  const auto add = [&](const std::string& reason) {
    sample.failure->described = failure_text(sample) + "; " + reason;
  };
  if (run.port_of_another) return add("its port was opened by a process that it did not start");
  if (!run.http_outcome.empty()) return add(run.http_outcome);
  if (run.ready_event != ready_event::first_kernel || run.wait_status != 0 || unseen.empty() ||
      !sample.failure->call.empty())
    return;
  sample.metrics[metric_key::ready_not_seen] = {1, "flag"};
  sample.failure->described = "its first kernel was not seen, since the tracer missed part of it";
}

// The result's notes are its blind spots so far. Its sample is there twice if it has processes.
void mark_blind_spots(const ProgramExecution& run, InvocationResult& result) {
  const auto mark = [&](Sample& sample) {
    if (!result.notes.empty()) sample.metrics[metric_key::calls_not_seen] = {1, "flag"};
    explain_missed_ready(run, result.notes, sample);
  };
  mark(result.sample);
  if (!result.processes.empty()) mark(result.processes[0].samples[0]);
}

}  // namespace

// All are asked first, so that they take their time to end side by side.
ProgramExecutor::~ProgramExecutor() {
  for (auto& jobs : prepared_jobs_) jobs.ask_to_stop();
}

InvocationResult ProgramExecutor::run(const Invocation& invocation) {
  if (stop_requested()) return {.sample = {.status = status::interrupted}};
  if (!invocation.runs_program()) {
    WorkerExecutor workers({}, nullptr);
    auto result = workers.run(invocation);
    stopped_ = workers.stop_requested();
    return result;
  }
  if (auto problem = prepare(invocation)) return *problem;
  if (auto problem = hold_if_wanted(invocation)) return *problem;
  // A single run to the program's own end leaves what it would leave without gpulife.
  const bool leaves_daemons = invocation.program.only_run && invocation.program.until.event.empty();
  ProcessKeeper keeper(leaves_daemons);
  std::optional<WrittenFiles> files;
  // A run that is stopped leaves its files in any state.
  const auto& awaited = invocation.program.until.event;
  if (invocation.program.keeps_results && (awaited.empty() || awaited == ready_event::exit))
    files.emplace(".", environment_with(invocation.environment));
  auto result = run_command(invocation, keeper, invocation.program.only_run ? nullptr : &input_);
  has_run_ = true;
  if (!leaves_daemons) stop_processes(keeper);
  result.results = last_run_.results;
  if (files && result.results) result.results->files = files->fingerprints();
  input_.end_run();
  require_same_input();
  // A trace's own notes say what it has missed, and those processes are among them.
  if (invocation.profiled && !invocation.program.keeps_results) return result;
  if (!last_run_.seen.running.empty() && last_run_.stopped == StopCause::none) {
    for (const auto& name : last_run_.seen.running) result.notes.push_back(leftovers_stopped(name));
  }
  for (auto& note : notes_on_input()) result.notes.push_back(std::move(note));
  return result;
}

void ProgramExecutor::require_same_input() const {
  if (input_.problem() == RepeatedInput::Problem::none) return;
  throw InputError(fmt::format(
      "the runs cannot all get the same input, since the pipe {}. Save the input to a file, and "
      "give it with < FILE.",
      input_.problem() == RepeatedInput::Problem::too_large
          ? fmt::format("has more than {} MB", RepeatedInput::most_saved / 1'000'000)
          : fmt::format("sent more after a pause of {} s",
                        RepeatedInput::longest_silence_seconds)));
}

Notes ProgramExecutor::notes_on_input() const {
  const auto bytes = input_.silent_after();
  if (!bytes) return {};
  return {input_silent(counted(*bytes, "byte"),
                       fmt::format("{} s", RepeatedInput::longest_silence_seconds))};
}

// Its failure says nothing about the program, so it ends the experiment and is no failed sample.
std::optional<InvocationResult> ProgramExecutor::prepare(const Invocation& invocation) {
  if (invocation.program.prepare.empty()) return std::nullopt;
  prepared_jobs_.remove_if([](ProcessKeeper& jobs) { return !jobs.has_processes(); });
  const auto sample =
      run_command({.program = {.command = {"/bin/sh", "-c", invocation.program.prepare},
                               .unattended = true},
                   .timeout = invocation.timeout},
                  prepared_jobs_.emplace_back(false), nullptr)
          .sample;
  if (sample.ok()) return std::nullopt;
  InvocationResult result{.sample = {.status = status::interrupted}};
  if (stop_requested()) return result;
  const auto said = sample.output ? " (" + split(sample.output->text, '\n').back() + ")" : "";
  const auto problem =
      fmt::format("the command of --prepare failed: {}{}.", failure_text(sample), said);
  if (!has_run_) throw InputError(problem + " It must end with status 0.");
  stopped_ = true;
  result.notes = {prepare_failed(failure_text(sample), said)};
  return result;
}

std::optional<InvocationResult> ProgramExecutor::hold_if_wanted(const Invocation& invocation) {
  if (holder_ && (!invocation.held_open || holder_->has_ended())) holder_.reset();
  if (!invocation.held_open) return std::nullopt;
  if (!holder_) holder_.emplace(installation, invocation.job.plugin);
  const double give_up = now() + invocation.timeout;
  auto sample = holder_->await_start(0);
  while (sample.status == status::timeout && now() < give_up && !stop_requested())
    sample = holder_->await_start(0.1);
  if (stop_requested()) return InvocationResult{.sample = {.status = status::interrupted}};
  if (sample.ok()) return std::nullopt;
  sample.failure = {.described = "gpulife could not keep the driver started"};
  return InvocationResult{.sample = sample};
}

InvocationResult ProgramExecutor::run_command(const Invocation& invocation, ProcessKeeper& keeper,
                                              RepeatedInput* input) {
  const auto& until = invocation.program.until;
  if (until.port != 0 && !listeners_on_loopback(until.port).empty()) {
    const auto problem = fmt::format("something already listens on port {}", until.port);
    if (!has_run_) throw InputError(problem + ". Stop it, or give --until another port.");
    return {.sample = {.status = status::error, .failure = Failure{.error = problem}},
            .notes = {port_taken(std::to_string(until.port))}};
  }
  const bool awaits_kernel = until.event == ready_event::first_kernel;
  // Only the tracer sees a kernel, so it is there for that even in a run that is not profiled.
  const auto file = invocation.profiled || awaits_kernel ? make_trace_file() : Descriptor();
  const auto memory = map_shared<trace::Memory>(file);
  memory->wants_timeline = invocation.program.wants_timeline;
  memory->ready_at_first_launch = awaits_kernel;
  auto prepared = invocation;
  if (file) add_tracer(prepared.environment, installation.tracer(), file);
  std::optional<StartupObserver> observer;
  if (invocation.profiled) observer.emplace(memory, until.event.empty());
  const auto on_start = [&](const ProgramExecution& started) {
    if (observer) observer->watch(started.keeper, started.pid, started.spawned_ns);
    if (--runs_until_hand_over_ == 0) let_go_of_inherited_files();
  };
  last_run_ = run_program(prepared, {keeper, installation.worker(), memory.get(), input, on_start});
  std::optional<StartupAccounts> accounts;
  if (observer) accounts.emplace(*memory, observer->finish(), last_run_);

  const auto program = Path(invocation.program.command[0]).filename().string();
  InvocationResult result{
      .processes = traced_series(*memory, last_run_, program, accounts ? &*accounts : nullptr)};
  result.sample = result.processes[0].samples[0];
  if (invocation.program.unattended && !invocation.profiled) {
    result = {.sample = as_seen_from_outside(result.sample)};
  }
  if (invocation.program.unattended) add_output(last_run_, result.sample);
  if (file && last_run_.start_error == 0 && (invocation.profiled || last_run_.missed_ready()))
    result.notes = blind_spots(*memory, last_run_, program);
  mark_blind_spots(last_run_, result);
  if (invocation.profiled) {
    if (!last_run_.seen.running.empty())
      result.notes.push_back(left_running.with(last_run_.seen.running));
    result.report = mapped_libraries(memory->startup);
  }
  if (!invocation.program.wants_timeline) return result;
  timeline_ = timeline_of(*memory, last_run_.spawned_ns, last_run_.ended_ns);
  if (accounts) accounts->add_to(timeline_);
  return result;
}

}  // namespace gpulife
