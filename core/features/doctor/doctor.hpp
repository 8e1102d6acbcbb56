#pragma once

#include "measure/plan.hpp"

namespace gpulife {

// Looks, attributes, tries what-ifs and diagnoses. Without a budget it allows itself 30 s, or on a
// slow node what the same trials take there, up to 5 minutes. With `deep`, the probes get as much
// again. Throws InputError.
Record run_doctor(Executor& executor, TableRequest request, std::optional<double> budget,
                  bool deep);

}  // namespace gpulife
