#pragma once

// `gpulife diff` and `ab`: two sides set against each other.
// Code outside this feature includes only this header of it.

#include "features/diff/ab.hpp"
#include "features/diff/change_view.hpp"
#include "features/diff/comparison_view.hpp"
#include "features/diff/diff_tuning.hpp"
#include "features/diff/driver_view.hpp"
#include "features/diff/program_ab.hpp"
