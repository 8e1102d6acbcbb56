#pragma once

#include <functional>

#include "support/text.hpp"

namespace gpulife {

// A trial that says whether these candidates, taken together, have the effect that is looked for.
using EffectTest = std::function<bool(const Strings&)>;

// The fewest of the candidates that still have the effect, which all of them together must have. It
// takes at most two trials for each halving and cause, also where causes act only together. Each
// list that `has_effect` gets is in the candidates' order.
Strings smallest_cause(const Strings& candidates, const EffectTest& has_effect);

// The smallest cause among the suspects, or all of them if together they have no effect. Each list
// is tried at most once, and the one that is returned has been tried.
Strings narrow_down(const Strings& suspects, const EffectTest& has_effect);

}  // namespace gpulife
