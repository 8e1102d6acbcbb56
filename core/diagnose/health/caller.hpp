#pragma once

#include "diagnose/rule.hpp"

// Failures that come from the limits and variables of whoever started gpulife, and not the node.
namespace gpulife {

// The settings in which a check's or doctor's record says what is wrong with the caller's
// environment. Each value is a clause, such as "HOME cannot be written".
namespace caller {
inline constexpr const char* low_limit = "caller_low_limit";  // So low that anything may fail.
inline constexpr const char* memory_limit = "caller_memory_limit";
inline constexpr const char* home = "caller_home";
inline constexpr const char* path = "caller_path";
inline constexpr const char* repaired =
    "caller_repaired";  // What a check put right for its workers.
}  // namespace caller

// The clause of the setting that fits this error, crash or lack of devices; empty if none does.
std::string callers_cause(const Record& record, const Fault& fault);

Conclusions caller_environment(const Evidence& evidence);
inline constexpr Rule caller_rule{"caller-environment", scope::check | scope::doctor,
                                  caller_environment};

}  // namespace gpulife
