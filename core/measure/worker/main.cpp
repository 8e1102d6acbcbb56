#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <string_view>

#include "measure/protocol.hpp"
#include "measure/worker/tasks.hpp"

namespace gpulife {
namespace {

// The other end of a SignalWitness. It was started with all signals blocked, and ends with gpulife.
// gpulife sends a signal's number, and gets its sender. The number 0 drops all earlier signals.
void witness_signals() {
  // A signal to gpulife alone reaches the program so much later.
  constexpr timespec wait_for_own_turn{0, 50'000'000};
  constexpr timespec no_wait{};
  for (int number = 0; read(STDIN_FILENO, &number, sizeof number) == sizeof number;) {
    sigset_t wanted;
    siginfo_t signal{};
    int sender = no_sender;
    if (number == 0) {
      for (sigfillset(&wanted); sigtimedwait(&wanted, nullptr, &no_wait) > 0;) continue;
    } else {
      sigemptyset(&wanted);
      sigaddset(&wanted, number);
      if (sigtimedwait(&wanted, &signal, &wait_for_own_turn) > 0) sender = signal.si_pid;
    }
    if (write(STDIN_FILENO, &sender, sizeof sender) < 0) return;
  }
}

}  // namespace
}  // namespace gpulife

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
