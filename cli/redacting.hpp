#pragma once

#include <string>

#include "arguments.hpp"
#include "record/privacy/redaction.hpp"

namespace gpulife {

// Called once, before any command runs.
void start_redaction_if_asked(const Arguments& arguments);

// The command's one redactor; null without --redact. Every record passes through it before it is
// saved or shown, and every message before it is printed.
Redactor* redactor();

// For a text that a report shows, and that comes from no record.
std::string redacted_if_asked(Privacy privacy, const std::string& text);

}  // namespace gpulife
