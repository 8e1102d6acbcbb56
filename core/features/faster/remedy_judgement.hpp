#pragma once

#include <span>

#include "features/faster/remedy_trials.hpp"

// What traced pairs of runs say of the remedies that one side has. docs/programs.md has the rule.
namespace gpulife {

// One remedy's state after some pairs.
struct RemedyVerdict {
  RemedyOutcome outcome;
  bool is_settled = false;
  bool is_promising = false;     // More pairs are likely to prove a gain.
  bool needs_own_trial = false;  // What happened cannot be told apart from the others' effects.
};

// The remedies act on parts that do not overlap. There is a verdict for each, by the times alone.
std::vector<RemedyVerdict> judge_remedies(std::span<const ProgramRemedy> remedies,
                                          const Series& without, const Series& with);

// The least gain in a part that counts, in a run of so many seconds.
double least_gain_in_part(double run_seconds);

}  // namespace gpulife
