#pragma once

#include <string>
#include <vector>

// Costly work of a traced process, with who asked for it. docs/programs.md explains both kinds.
namespace gpulife {

// Where a Python thread was, as FILE:LINE. Both are empty where no Python was seen.
struct PythonLines {
  std::string innermost;  // Outside of the standard library.
  std::string own;        // The innermost outside of installed packages.

  bool operator==(const PythonLines&) const = default;
};

// One option of a build. Its value may be a secret or a path, and is never kept.
struct BuildOption {
  std::string name;         // As "-DSIZE", "-I" or "--gpu-architecture".
  std::string fingerprint;  // Comparable only among the runs of one gpulife command.
  bool has_process_id = false;

  bool operator==(const BuildOption&) const = default;
};

// Like calls in which kernels were built or loaded.
struct KernelBuild {
  std::string call;
  std::string step;     // The call's own. A driver may also compile in a launch, a copy or a wait.
  std::string name;     // The kernels, or the file that holds them.
  std::string library;  // The one that holds the code or made the call; empty for the program.
  PythonLines lines;
  std::string source;  // Its fingerprint, as an option has. Empty if the call was given no source.
  std::vector<BuildOption> options;
  int calls = 0;
  double seconds = 0;
  int repeats = 0;  // Those of the calls that did the same work again, and their time.
  double repeated_seconds = 0;

  bool is_inside_other_call() const { return step != "build" && step != "kernel"; }
  bool operator==(const KernelBuild&) const = default;
};

// A module that the program, or another package, imported. Its time includes its own imports.
struct LargeImport {
  std::string module;
  PythonLines lines;
  double seconds = 0;

  bool operator==(const LargeImport&) const = default;
};

}  // namespace gpulife
