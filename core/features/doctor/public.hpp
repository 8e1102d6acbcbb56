#pragma once

// `gpulife doctor`: what is wrong with a node's start, and the fix.
// Code outside this feature includes only this header of it.

#include "diagnose/rules/doctor_rules.hpp"
#include "experiments/doctor/doctor.hpp"
#include "report/views/doctor_view.hpp"
