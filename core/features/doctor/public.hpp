#pragma once

// `gpulife doctor`: what is wrong with a node's start, and the fix.
// Code outside this feature includes only this header of it.

#include "features/doctor/doctor.hpp"
#include "features/doctor/doctor_view.hpp"
#include "features/doctor/rules/doctor_rules.hpp"
