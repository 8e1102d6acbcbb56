#pragma once

#include <array>
#include <string>

#include "arguments.hpp"
#include "report/report.hpp"

namespace gpulife {

// What gpulife tells the shell. docs/commands.md explains each status.
enum class ExitStatus { fine = 0, bad_news = 1, wrong_usage = 2, not_measured = 3 };

// One command, as its file in commands/ describes it to main. Main adds --format and --help.
struct Command {
  std::string name;
  std::string operands;  // The help shows them. It is empty if the command takes none.
  std::string summary;
  Flags flags;
  Parts parts{Part::document, Part::rows, Part::json};  // They decide which formats it offers.
  ExitStatus (*run)(const Arguments&);
  bool once_per_node = false;  // It measures the node, so under a launcher only one rank runs it.
  // It calls require_valid and refuse_clashing_outputs itself, to act on a mistake.
  bool checks_values = false;
  ExitStatus (*usage_status)(const Arguments&) = nullptr;  // If it is not always `wrong_usage`.
};

Command run_command(), list_command(), show_command(), diff_command(), ab_command(),
    doctor_command(), probe_command(), trace_command(), check_command(), hold_command();

// In the order of the help. The first is the default.
inline constexpr std::array all_commands{
    run_command,    list_command,  show_command,  diff_command,  ab_command,
    doctor_command, probe_command, trace_command, check_command, hold_command};

}  // namespace gpulife
