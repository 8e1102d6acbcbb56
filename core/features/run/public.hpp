#pragma once

// `gpulife run` and `list`: the lifecycle table of a node, and its devices.
// Code outside this feature includes only this header of it.

#include "features/run/lifecycle_table.hpp"
#include "features/run/lifecycle_view.hpp"
