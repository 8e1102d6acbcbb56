#pragma once

#include "findings/rule.hpp"

namespace gpulife {

// Every finding that any command can give, each id once. docs/findings.md explains them.
Rules registry();

}  // namespace gpulife
