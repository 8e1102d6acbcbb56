#pragma once

#include "features/policy/policy.hpp"
#include "record/privacy/redaction.hpp"
#include "support/files.hpp"

namespace gpulife {

// Enough for a group of its own for each of 10,000 nodes.
inline constexpr std::size_t largest_policy_bytes = 1'000'000;

// Reads the bytes of the policy file at `path`, which may name only these findings. Throws an
// InputError that gives the line of the mistake.
Policy parse_policy(std::string bytes, const Path& path, const Strings& finding_ids);

// So that it judges redacted records as it would have judged them whole. Throws InputError if it
// cannot.
Policy redacted_policy(Policy policy, Redactor& redactor);

}  // namespace gpulife
