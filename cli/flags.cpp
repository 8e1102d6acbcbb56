#include "flags.hpp"

#include <algorithm>

namespace gpulife {

const std::vector<Flag>& all_flags() {
  static const std::vector<Flag> flags{
      {"a", "VAR=VALUE", "a variable of the first environment; repeat it for more"},
      {"b", "VAR=VALUE", "a variable of the second environment"},
      {"backend", "LIST", "which APIs: cuda, opencl (default: all that work)"},
      {"platform", "TEXT", "which OpenCL platform, by index or part of its name"},
      {"device-type", "TYPE", "gpu, cpu or all (default: gpu; except in 'check', else a CPU)"},
      {"devices", "LIST", "which devices: indices as 'list' prints them, UUIDs or PCI addresses"},
      {"gpus", "COUNTS", "device counts: 1 or 1,2,4 or 1-4 or all or sweep (default: 1,all)"},
      {"no-hide", "", "leave unused devices visible to the driver"},
      {"runs", "N", "counted samples per condition (default: until the medians are stable)"},
      {"budget", "TIME", "the most time to spend on sampling"},
      {"timeout", "TIME", "deadline for one sample (default: 60s)"},
      {"cache", "MODE", "system: your compile cache as it is (default); cold: a first build"},
      {"source", "FILE", "build your own .cl, .ptx or .cu file; its kernels are not launched"},
      {"build-options", "TEXT", "options for the OpenCL compiler or NVRTC"},
      {"buffer-size", "SIZE",
       "size of the buffer (default: 4MiB; probe transfer 64MiB, memory 512MiB)"},
      {"context", "MODE", "OpenCL contexts: shared (default) or per-device"},
      {"processes", "K", "start K workers together, like MPI ranks, and report the last"},
      {"deep", "", "also run the probes, in short form"},
      {"managed", "", "memory: also CUDA managed memory and OpenCL SVM, which can hang a full GPU"},
      {"duration", "TIME", "jitter: keep watch for so long, such as 10m or 5d"},
      {"interval", "TIME", "jitter: how often a watch saves (default: 10s; from a day on, 60s)"},
      {"deadline", "TIME", "the most time for the whole command (default: 25s)"},
      {"expect-gpus", "N", "fail if fewer GPUs are found"},
      {"max", "PART=TIME",
       "fail if a column or step takes longer, as in setup=2s; repeat for more"},
      {"baseline", "FILE", "warn if slower than this saved record"},
      {"textfile", "PATH", "also write Prometheus metrics to this file, atomically"},
      {"expect", "NODES", "the nodes that should be there, such as 'n[001-128]'"},
      {"summary", "", "only the fleet's groups and outliers, in any format"},
      {"by", "KEY", "one node's history by driver, date or label"},
      {"threshold", "PERCENT", "the least change that counts (default: 15%; in ab, 3%)"},
      {"min-delta", "TIME", "the least change in time that counts (default: 2ms; in probes, 50us)"},
      {"steps", "", "show every step"},
      {"timeline", "FILE", "also save the calls as Chrome trace JSON, which Perfetto opens"},
      {"redact", "", "remove host names, user names, home paths and UUIDs"},
      {"format", "NAME", "standard output:"},
      {"output", "FILE|DIR", "also save the record; in a directory, under a name of its own", 'o'},
      {"label", "TEXT", "a tag for the run"},
      {"name", "TEXT", "the Machine name (default: the node's)"},
      {"help", "", "show this help", 'h'},
      {"version", "", "show gpulife's version"},
  };
  return flags;
}

const Flag* find_flag(const std::string& name) {
  const auto found = std::ranges::find(all_flags(), name, &Flag::name);
  return found == all_flags().end() ? nullptr : &*found;
}

}  // namespace gpulife
