#pragma once

// `gpulife probe`: the slowdowns that come after the start.
// Code outside this feature includes only this header of it.

#include "diagnose/rules/probe_rules.hpp"
#include "experiments/probes/probing.hpp"
#include "experiments/probes/watch_file.hpp"
#include "report/views/probes/probe_view.hpp"
