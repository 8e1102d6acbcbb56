#pragma once

#include <map>
#include <string>

#include "support/files.hpp"

namespace gpulife {

// The files that come with the program, found without opening any of them.
struct Installation {
  Path directory;
  std::map<std::string, Path> backends;
  std::map<std::string, Path> monitors;

  Path worker() const { return directory / "gpulife-worker"; }
  Path profiler() const { return directory / "gpulife-profiler"; }
  Path tracer() const { return directory / "tracer.so"; }
};

// Looks beside the running program, and for further plug-ins in GPULIFE_PLUGIN_PATH.
Installation find_installation();

}  // namespace gpulife
