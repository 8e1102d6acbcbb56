#pragma once

#include <functional>

#include "program/program_execution.hpp"

// `gpulife hold`, which keeps the driver started. Each timeout is for the driver's start.
namespace gpulife {

// It tells the user something at once.
using MessageSink = std::function<void(const std::string&)>;

// False if the driver could not be held until a signal came.
bool hold_until_signal(std::optional<double> timeout, const MessageSink& say);

// Runs the command, even if the driver cannot be held.
ProgramExecution hold_around(const Strings& command, std::optional<double> timeout,
                             const MessageSink& say);

}  // namespace gpulife
