#include "program/signal_witness.hpp"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "linux/processes.hpp"
#include "linux/spawning.hpp"
#include "measure/protocol.hpp"

namespace gpulife {

SignalWitness::SignalWitness(const Path& worker) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = Descriptor(ends[0]);
  Descriptor theirs(ends[1]);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, theirs.get(), STDIN_FILENO);
  for (const int descriptor : open_descriptors()) {
    if (descriptor != STDIN_FILENO) posix_spawn_file_actions_addclose(&files, descriptor);
  }
  sigset_t everything;
  sigfillset(&everything);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &everything);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  Strings name{witness_name};
  if (posix_spawn(&pid_, worker.c_str(), &files, &attributes, c_strings(name).data(), environ) != 0)
    pid_ = 0;
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  theirs.close();
  sender_of(0);  // So that its start is over before the program's begins.
}

SignalWitness::~SignalWitness() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

// A witness that has missed one answer would give it for the next question, so it is asked no more.
int SignalWitness::sender_of(int number) {
  constexpr int longest_wait_ms = 5000;
  int sender = no_sender;
  pollfd answer{socket_.get(), POLLIN, 0};
  if (send(socket_.get(), &number, sizeof number, MSG_NOSIGNAL) < 0 ||
      poll(&answer, 1, longest_wait_ms) <= 0 || read(socket_.get(), &sender, sizeof sender) <= 0) {
    socket_.close();
  }
  return sender;
}

bool SignalWitness::also_got(const siginfo_t& signal) {
  return sender_of(signal.si_signo) == signal.si_pid;
}

}  // namespace gpulife
