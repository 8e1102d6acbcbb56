#include "program/blind_spots.hpp"

#include "program/driver_spans.hpp"
#include "record/note_kind.hpp"

namespace gpulife {
namespace {

const NoteKind ran_untraced{
    "ran-untraced",
    "{} ran without the tracer: it is static or setuid, or its environment was cleared.",
    {Privacy::program}};
const NoteKind calls_unseen{
    "calls-unseen",
    "Some driver calls of {} cannot be seen: it takes their addresses (as with -fno-plt), or binds "
    "them at load time under a glibc older than 2.35.",
    {Privacy::program}};
const NoteKind processes_dropped{
    "processes-dropped",
    "Only the first {} of {} processes that called a driver were recorded.",
    {Privacy::harmless, Privacy::harmless}};
const NoteKind left_running{
    "left-running", "{} went on running after the program had ended.", {Privacy::program}};

// Short helpers, such as the static ldconfig that Python runs, matter only while the trace could
// be taken to say that no GPU was used.
Strings untraced_programs(const trace::Memory& memory, const ProgramExecution& run) {
  auto names = run.seen.untraced;
  if (run.stopped == StopCause::ready) return names;
  for (const auto& start : memory.children.starts) {
    if (start.exec_ns > start.loaded_ns &&
        (start.pid == run.pid || memory.first_launch_done_ns == 0))
      add_once(names, text_of(start.name));
  }
  return names;
}

}  // namespace

Notes blind_spots(const trace::Memory& memory, const ProgramExecution& run,
                  const std::string& program) {
  Notes spots;
  auto untraced = untraced_programs(memory, run);
  if (memory.first_pid != run.pid && untraced.empty()) untraced.push_back(program);
  for (const auto& name : untraced) spots.push_back(ran_untraced(name));
  if (const auto caller = text_of(memory.unseen_caller); !caller.empty()) {
    spots.push_back(calls_unseen(caller));
  }
  if (memory.processes_claimed > memory.processes.size()) {
    spots.push_back(processes_dropped(memory.processes.size(), memory.processes_claimed.load()));
  }
  if (!run.seen.running.empty()) spots.push_back(left_running.with(run.seen.running));
  return spots;
}

}  // namespace gpulife
