#pragma once

#include "record/series.hpp"
#include "stats/statistics.hpp"

// What a comparison takes from the runs of a user's program.
namespace gpulife {

// The time until a program was ready, or a part of the account of that time. A run that failed
// later counts too, since its start was whole.
struct StartMeasure {
  std::string event;  // Times to different events are not compared.
  std::string kind;   // Empty for the whole time.
  std::string name;   // Empty for all parts of the kind together.

  bool is_part() const { return !kind.empty(); }
  StartMeasure whole() const { return {event}; }
  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const StartMeasure&) const = default;
};

// The whole time first, and then each kind before its parts. Empty if no run got ready.
std::vector<StartMeasure> start_measures(const Series& series);

// A part that the account of a ready run lacks took no time.
std::optional<double> seconds_of(const Sample& sample, const StartMeasure& measure);
Values values_of(const Series& series, const StartMeasure& measure);

// "Time to ready", "import, in all", "import torch"
std::string name_of(const StartMeasure& measure);

// How often each driver function was called, as the median over the runs.
std::map<std::string, double> call_counts(const Series& series);

}  // namespace gpulife
