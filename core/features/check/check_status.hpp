#pragma once

#include "record/record.hpp"

// The exit status of `gpulife check`. docs/check.md explains each.
namespace gpulife {

// What the user has asked of the exit status.
struct StatusRules {
  bool nagios = false;  // 0 fine, 1 warning, 2 critical, 3 unknown.
  bool strict = false;  // A node that is not wholly proven fails too.
};

// For a check that could not be made.
int unchecked_status(StatusRules rules);

// A failed node keeps its status even if its results could not be saved or printed.
int check_status(const Record& record, StatusRules rules, bool results_lost);

}  // namespace gpulife
