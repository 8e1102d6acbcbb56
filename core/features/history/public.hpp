#pragma once

// How nodes have changed over time.
// Code outside this feature includes only this header of it.

#include "features/history/history_tuning.hpp"
#include "features/history/history_view.hpp"
