#pragma once

#include "compare/comparison.hpp"

// What the facts of the two sides add to the answer of a comparison.
namespace gpulife {

std::vector<Match> matches_of(const Comparison& comparison);

// The differences that are known to affect the time which changed.
std::vector<Difference> likely_causes(const Comparison& comparison, const Change& change);

// "Likely cause: the change of driver, or of compiler (LLVM 15.0.6 to LLVM 19.1.7)." It is empty
// unless a fact changed that often changes this time.
std::string likely_cause_text(const Comparison& comparison, const Change& change);

// Names some of the facts that only one side recorded; empty if there are none.
std::string uncompared_facts_text(const Comparison& comparison);

}  // namespace gpulife
