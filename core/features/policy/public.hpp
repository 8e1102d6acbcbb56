#pragma once

// A site's rules for its nodes, as `check` and `show` apply them.
// Code outside this feature includes only this header of it.

#include "features/policy/breaches.hpp"
#include "features/policy/policy_reader.hpp"
#include "features/policy/policy_view.hpp"
