#pragma once

#include <vector>

#include "linux/system_root.hpp"
#include "record/series.hpp"
#include "support/text.hpp"

// What measuring needs from the vendors, of whom it knows none. The list of vendors defines these.
namespace gpulife {

// What each vendor reads of its hardware, kernel modules and device files.
std::vector<Facts> node_facts_by_vendor(const SystemRoot& root, const Facts& environment);

// The names of the programs that keep asking a driver about its GPUs.
Strings gpu_poller_names();

// The changes, and what each vendor adds for a worker that holds a driver.
EnvironmentChanges with_holder_environment(EnvironmentChanges changes);

}  // namespace gpulife
