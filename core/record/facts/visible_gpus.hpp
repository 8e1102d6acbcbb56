#pragma once

#include <optional>

#include "record/record.hpp"

// What a record tells of GPUs that it did not measure: whether they were hidden, or are gone.
namespace gpulife {

// The most GPUs that the job's variables let a driver show. Nothing if they set no limit.
std::optional<int> gpus_allowed(const Record& record);

// A record falls back to a CPU device if it finds no GPU. If a GPU driver is installed and no
// variable hides its GPUs, this is the failed series that the driver would have given by itself.
std::optional<Series> series_of_missing_gpus(const Record& record);

}  // namespace gpulife
