#include "measure/worker/witness.hpp"

#include <unistd.h>

#include <csignal>

#include "measure/protocol.hpp"

namespace gpulife {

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

}  // namespace gpulife
