#pragma once

// `gpulife trace`: where the start of the user's program goes.
// Code outside this feature includes only this header of it.

#include "diagnose/rules/trace_rules.hpp"
#include "experiments/tracing.hpp"
#include "report/views/startup_view.hpp"
#include "report/views/trace_view.hpp"
