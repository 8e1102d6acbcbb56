#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "record/inventory.hpp"
#include "record/startup.hpp"
#include "support/text.hpp"

// What the observer has seen of a program's processes. Times are on the monotonic clock.
namespace gpulife {

// A place in native code. Its function is looked up only when the run is over.
struct CodeLocation {
  std::string file;
  std::uint64_t inode = 0;
  std::uint64_t place = 0;
};

// What a process was doing at one look: a part of the account, without its seconds.
struct ProcessActivity {
  StartupPart part{startup_kind::unexplained};
  std::string framework;  // That was compiling meanwhile, by whatever means.
  std::string path;       // Of the file that was read or locked.
  CodeLocation code;
  bool idle = false;  // The main thread waited, so another thread's driver call explains the time.

  auto key() const {
    return std::tie(part.kind, part.name, part.package, framework, path, code.file, code.place,
                    idle);
  }
};

// A process did one thing from the end of the previous slice until the end of this one.
struct Slice {
  std::int64_t until_ns = 0;
  const ProcessActivity* activity = nullptr;
};

// One process, from when it was first seen.
struct ObservedProcess {
  int pid = 0;
  int parent = 0;
  std::int64_t begin_ns = 0;
  std::vector<Slice> slices;
  bool ended = false;  // The next look after its last slice found it exiting or gone.
  std::int64_t driver_start_ns = 0;
  std::optional<DriverStart> driver_start;
  Facts environment;  // The last that was read, and only the variables that matter.
  Facts environment_at_driver_start;
  int python_minor = 0;      // 0 if it ran no Python that could be read.
  Strings compiled_sources;  // A sample of the files that it compiled to bytecode.
  Strings unobserved;
};

// All of them. The slices point into `activities`, whose elements never move.
struct Observations {
  Observations() = default;
  Observations(const Observations&) = delete;
  Observations& operator=(const Observations&) = delete;

  std::deque<ProcessActivity> activities;
  std::deque<ObservedProcess> processes;
  std::int64_t stopped_ns = 0;  // When the observer stopped before the program did, or 0.
};

}  // namespace gpulife
