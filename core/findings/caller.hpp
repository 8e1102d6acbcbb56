#pragma once

#include "findings/rule.hpp"

// Failures that come from the limits and variables of whoever started gpulife, and not the node.
namespace gpulife {

// The clause of the setting that fits this error, crash or lack of devices; empty if none does.
std::string callers_cause(const Record& record, const Fault& fault);

FindingDrafts caller_environment(const Evidence& evidence);
inline constexpr Rule caller_rule{"caller-environment", scope::check | scope::doctor,
                                  caller_environment};

}  // namespace gpulife
