#pragma once

#include "arguments.hpp"
#include "command.hpp"
#include "features/fleet/public.hpp"
#include "report/row_choice.hpp"

// The flags with which `show` and `diff` choose rows.
namespace gpulife {

// A command's own flags, and --nodes and --gpus. The shared --backend goes with them.
Flags row_flags(Flags more);

// --since, for the commands that take it.
Flag since_flag();

// The nodes that a flag names with host ranges; none if it is not given.
Strings nodes_from(const Arguments& arguments, const std::string& flag);

RowChoice row_choice_from(const Arguments& arguments);

// The layout, with several rows for each machine if the user named several APIs or counts.
Layout layout_for_choice(Layout layout, const Arguments& arguments);

// Reads only the chosen rows, and says which nodes have none. Throws InputError if no row is left.
FleetInput read_chosen(const Strings& operands, SummaryStore& store, const Arguments& arguments,
                       FleetReading reading = {});

[[noreturn]] void reject_choice(const Arguments& arguments);

// Names what was skipped. That makes the answer incomplete, so it decides the status.
ExitStatus report_damage(const Strings& damage, ExitStatus otherwise);

}  // namespace gpulife
