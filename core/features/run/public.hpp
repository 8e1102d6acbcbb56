#pragma once

// `gpulife run` and `list`: the lifecycle table of a node, and its devices.
// Code outside this feature includes only this header of it.

#include "experiments/lifecycle_table.hpp"
#include "report/views/lifecycle/lifecycle_view.hpp"
