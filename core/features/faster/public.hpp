#pragma once

// `gpulife doctor -- PROGRAM` and `gpulife hold`: making a program's start faster.
// Code outside this feature includes only this header of it.

#include "features/faster/faster_tuning.hpp"
#include "features/faster/holding.hpp"
#include "features/faster/program_doctor.hpp"
#include "features/faster/remedies_view.hpp"
#include "features/faster/remedy_trials.hpp"
#include "features/faster/settings_file.hpp"
