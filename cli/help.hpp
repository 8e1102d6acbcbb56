#pragma once

#include <string>

#include "command.hpp"

// The text of --help. The man page and the completion are made from it, and rely on its layout.
namespace gpulife {

std::string general_help(const Commands& commands);
std::string command_help(const Command& command);

}  // namespace gpulife
