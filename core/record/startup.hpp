#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "record/requests.hpp"

// What a traced process did on its way to being ready. docs/programs.md explains each kind.
namespace gpulife {

// The kinds are text, so that a reader keeps one that it does not know.
namespace startup_kind {
inline constexpr const char* driver = "driver";
inline constexpr const char* import = "import";
inline constexpr const char* bytecode = "bytecode";
inline constexpr const char* library = "library";
inline constexpr const char* read = "read";
inline constexpr const char* compile = "compile";
inline constexpr const char* child = "child";
inline constexpr const char* wait = "wait";
inline constexpr const char* cpu = "cpu";
inline constexpr const char* unexplained = "unexplained";
inline constexpr const char* tracer = "tracer";
inline constexpr std::array all{driver, import, bytecode, library,     read,  compile,
                                child,  wait,   cpu,      unexplained, tracer};
}  // namespace startup_kind

// What made a process count as ready.
namespace ready_event {
inline constexpr const char* first_kernel = "first-kernel";
inline constexpr const char* exit = "exit";
inline constexpr const char* output = "output";
inline constexpr const char* port = "port";
inline constexpr const char* http = "http";
}  // namespace ready_event

// How long several like processes took for the same thing.
struct WorkerSpread {
  int processes = 0;
  double least_seconds = 0;
  double most_seconds = 0;

  bool operator==(const WorkerSpread&) const = default;
};

// One line of the account of a process's start. The parts of a list never overlap in time. Two
// parts may share their kind and name if they fell within the imports of different packages.
struct StartupPart {
  std::string kind;
  std::string name;
  double seconds = 0;
  std::string package;      // The top-level Python package that was being imported meanwhile.
  std::string file_system;  // The type, for a file that was read or locked.
  std::string process;      // On a job's path, the title of the process that it was in.
  std::optional<WorkerSpread> workers;  // On a job's path, if like processes had this part too.
  std::string peer;  // The address and port at the other end of the socket that was waited for.
  bool in_other_call = false;  // The driver compiled inside a call that is no build.

  bool operator==(const StartupPart&) const = default;
};

// Its name, with the file system or the peer that it waited for.
inline std::string part_title(const StartupPart& part) {
  if (!part.peer.empty()) return part.name + " (network, " + part.peer + ")";
  return part.file_system.empty() ? part.name : part.name + " (" + part.file_system + ")";
}

// A time in which a process did one kind of thing, in seconds from the program's start.
struct LanePeriod {
  std::string kind;
  double at = 0;
  double seconds = 0;
  bool on_path = false;

  bool operator==(const LanePeriod&) const = default;
};

// One process of a job, as coarsely as a chart draws it.
struct ProcessLane {
  std::string process;
  std::vector<LanePeriod> periods;

  bool operator==(const ProcessLane&) const = default;
};

// A driver call that several of a job's processes were in at the same time.
struct OverlappingCall {
  std::string call;
  WorkerSpread spread;
  std::optional<double> alone_seconds;  // Of a like call during which no other process was in one.

  bool operator==(const OverlappingCall&) const = default;
};

// The name of the part that sums up a kind's parts that are too small to list.
inline constexpr const char* smaller_parts = "(others)";

// The name of the wait in which Linux frees a process's memory and closes its files. Closing a
// GPU's files is the driver's work.
inline constexpr const char* cleanup_at_exit = "Linux's cleanup at exit";

// Who made a process's first driver call. The trace's view prints it, and a rule warns of the
// variables that were set too late to have an effect.
struct DriverStart {
  double at = 0;  // Seconds after the process's start.
  std::string library;
  std::string python_line;   // The innermost, as FILE:LINE.
  std::string program_line;  // The innermost outside of installed packages.
  std::vector<std::string> late_variables;

  bool operator==(const DriverStart&) const = default;
};

// Why a cache does not save the next start its work.
namespace cache_problem {
inline constexpr const char* off = "off";
inline constexpr const char* unwritable = "unwritable";
inline constexpr const char* temporary = "temporary";
inline constexpr const char* network = "network";
}  // namespace cache_problem

// A cache of compiled code that a traced process had use for: Python's bytecode, or a framework's
// kernels. The rules choose their advice from it.
struct CacheUse {
  std::string owner;      // "Python", or the framework as the account names it.
  std::string problem;    // Empty if none was seen.
  std::string cause;      // The variable or flag that turned it off.
  std::string directory;  // For bytecode, where most of the compiled sources are.
  std::string file_system;
  double seconds = 0;   // Spent on compiling, before and after the process was ready.
  std::string process;  // Its user's title, if that is a process on the path that has no series.

  bool operator==(const CacheUse&) const = default;
};

// A package that several of a program's processes each imported for themselves.
struct RepeatedImport {
  std::string package;
  int processes = 0;   // Besides the first.
  double seconds = 0;  // Summed over those.

  bool operator==(const RepeatedImport&) const = default;
};

// What else was learnt of a process's start, as evidence for the findings.
struct StartupEvidence {
  std::optional<DriverStart> driver_start;
  std::vector<CacheUse> caches;
  std::vector<RepeatedImport> repeated_imports;    // Only for the program itself.
  std::vector<std::string> unobserved;             // Sentences that say what could not be seen.
  std::vector<OverlappingCall> overlapping_calls;  // Only for the program itself.
  std::vector<KernelBuild> builds;                 // Costliest first.
  std::vector<LargeImport> large_imports;          // Largest first.
  bool compiling_watched = false;  // If not, no part is `in_other_call`, whatever it did.

  bool operator==(const StartupEvidence&) const = default;
};

}  // namespace gpulife
