#pragma once

// `gpulife trace`: where the start of the user's program goes.
// Code outside this feature includes only this header of it.

#include "features/trace/bad_endings.hpp"
#include "features/trace/not_seen.hpp"
#include "features/trace/rules/trace_rules.hpp"
#include "features/trace/short_findings.hpp"
#include "features/trace/startup_view.hpp"
#include "features/trace/trace_view.hpp"
#include "features/trace/tracing.hpp"
