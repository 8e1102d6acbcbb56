#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "report/report.hpp"

namespace gpulife {

// What gpulife tells the shell. docs/measuring.md explains each status.
enum class ExitStatus { fine = 0, bad_news = 1, wrong_usage = 2, not_measured = 3 };

// A command line in the help, and what it is for.
struct Example {
  std::string purpose;
  std::string line;
};

// What an exit status means for one command.
struct StatusMeaning {
  std::string status;
  std::string meaning;
};

// One command, as its file in commands/ describes it to main. Main adds --format and --help.
struct Command {
  std::string name;
  std::string operands;  // The help shows them. It is empty if the command takes none.
  std::string summary;
  std::array<Example, 4> examples;
  std::vector<StatusMeaning> statuses;
  Flags flags;                                          // The first group has the common ones.
  Parts parts{Part::document, Part::rows, Part::json};  // They decide which formats it offers.
  ExitStatus (*run)(const Arguments&);
  bool once_per_node = false;  // It measures the node, so under a launcher only one rank runs it.
  bool is_saved_to_show = false;  // A file in another format is best made from its saved record.
  // It calls require_valid and refuses wrong outputs itself, to act on a mistake.
  bool checks_values = false;
  ExitStatus (*usage_status)(const Arguments&) = nullptr;  // If it is not always `wrong_usage`.
};

inline bool takes_flag(const Command& command, const std::string& name) {
  return std::ranges::count(command.flags, name, &Flag::name) > 0;
}

using Commands = std::vector<Command>;

Command run_command(), list_command(), show_command(), diff_command(), ab_command(),
    doctor_command(), probe_command(), trace_command(), check_command(), hold_command();

// In the order of the help. The first is the default.
inline constexpr std::array all_commands{
    run_command,    list_command,  show_command,  diff_command,  ab_command,
    doctor_command, probe_command, trace_command, check_command, hold_command};

}  // namespace gpulife
