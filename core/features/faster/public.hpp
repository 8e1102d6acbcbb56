#pragma once

// `gpulife doctor -- PROGRAM` and `gpulife hold`: making a program's start faster.
// Code outside this feature includes only this header of it.

#include "diagnose/remedies/remedy_trials.hpp"
#include "experiments/program/holding.hpp"
#include "experiments/program/program_doctor.hpp"
#include "report/views/remedies_view.hpp"
#include "report/views/settings_file.hpp"
