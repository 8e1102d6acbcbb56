#pragma once

#include <optional>
#include <vector>

#include "compare/judgement.hpp"
#include "features/policy/public.hpp"

// Whether a health check's one or two samples are too slow.
namespace gpulife {

// The most that a column or step may take, from --max, a policy or a baseline.
struct TimeLimit {
  Measure measure;
  double seconds = 0;
  double usual_seconds = 0;          // Where the limit comes from a baseline.
  const PolicyRule* rule = nullptr;  // Where it comes from a policy.
};

// All the limits that a series is held to.
using TimeLimits = std::vector<TimeLimit>;

// A limit that a series exceeded, and by how much.
struct Excess {
  TimeLimit limit;
  double seconds = 0;       // The least that it took.
  int times = 0;            // In how many samples.
  bool unfinished = false;  // It was still going on after those seconds.
};

// The limits that some sample exceeded and none kept. Time in an unfinished step counts.
std::vector<Excess> excesses_of(const Series& series, const TimeLimits& limits);

// A limit for each column, too far above the baseline for noise. Empty if it has no like series.
TimeLimits baseline_limits(const Records& baseline, const Series& series);

// One of the metrics `unfinished_*` of a sample that was cut short; 0 if it has none.
double unfinished_seconds(const Sample& sample, const char* key);

}  // namespace gpulife
