#pragma once

#include <csignal>
#include <cstdint>
#include <vector>

#include "support/text.hpp"

// While gpulife runs the user's program, it blocks signals and takes them one by one. The program
// starts with the signals as gpulife got them.
namespace gpulife {

// How signals were set up when gpulife started.
struct InheritedSignals {
  sigset_t mask;
  struct sigaction child_action;
};

// Those that gpulife blocks, and passes on to the program.
sigset_t relayed_signals();
sigset_t only_signal(int number);
// Whether it asks a program to stop, as Ctrl-C does.
bool is_stopping_signal(int number);
// As SIGHUP is under nohup. A blocked signal arrives even so.
bool is_ignored(int number);

// Blocks the relayed signals. It does so once, since every run must get what gpulife was given.
const InheritedSignals& take_over_signals();

// Waits for one of the signals, for less than a second. Returns 0 if none comes in that time.
int take_signal(const sigset_t& signals, std::int64_t longest_wait_ns, siginfo_t* signal = nullptr);

// Whether a request to stop has come since the last run.
bool stop_is_pending();

// Replaces this process by the command, with those signals. Returns the errno.
int exec_with(const InheritedSignals& signals, const std::vector<char*>& words);

// Replaces gpulife by the command, with the signals as gpulife got them. Returns the errno.
int become_command(Strings command);

// Ends this process as the program ended, by the same signal if there was one.
[[noreturn]] void end_like(int wait_status);

}  // namespace gpulife
