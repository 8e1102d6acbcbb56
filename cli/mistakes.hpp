#pragma once

#include "command.hpp"

// What gpulife says to a mistyped command line. Each of these throws InputError.
namespace gpulife {

[[noreturn]] void reject_command(const Commands& commands, const Arguments& line);

// Refuses a flag or an operand that the command does not take, and a program that needs a "--".
// The `line` is the same words, parsed with the flags of all commands.
void refuse_stray_words(const Commands& commands, const Command& command,
                        const Arguments& arguments, const Arguments& line);

}  // namespace gpulife
