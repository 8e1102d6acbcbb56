#pragma once

#include "features/faster/remedy_trials.hpp"
#include "report/report.hpp"

namespace gpulife {

// For `gpulife doctor -- PROGRAM`: the result, each remedy's seconds and cost, and what is left.
// With the name of the file that holds the settings, the report points to it and omits its lines.
Report remedies_report(const Record& record, const std::string& saved_file = {},
                       const Layout& layout = {});

}  // namespace gpulife
