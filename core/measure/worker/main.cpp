#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <string_view>

#include "measure/worker/tasks.hpp"
#include "measure/worker/witness.hpp"

int main(int /*count*/, char** arguments) {
  const auto entered_ns = gpulife::monotonic_ns();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, arguments[0]);
  if (std::string_view(arguments[0]) == gpulife::witness_name) {
    gpulife::witness_signals();
    return 0;
  }
  const rlimit no_core_file{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  std::setvbuf(stdout, nullptr, _IONBF, 0);  // So that a driver's text is placed in its step.
  try {
    // Static, since a driver's exit handler may still call into the plug-in, and it into the host.
    static gpulife::Host host(entered_ns);
    if (getppid() != host.page().supervisor_pid) return 1;  // It died before the prctl.
    gpulife::run_task(host);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gpulife-worker: %s\n", error.what());
    return 1;
  }
}
