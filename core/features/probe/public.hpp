#pragma once

// `gpulife probe`: the slowdowns that come after the start.
// Code outside this feature includes only this header of it.

#include "features/probe/probing.hpp"
#include "features/probe/rules/probe_rules.hpp"
#include "features/probe/views/probe_view.hpp"
#include "features/probe/watch_file.hpp"
