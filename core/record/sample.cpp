#include "record/sample.hpp"

namespace gpulife {

std::optional<double> seconds_of(const Sample& sample, Step step) {
  const auto found = sample.seconds.find(step);
  if (found == sample.seconds.end()) return std::nullopt;
  return found->second;
}

std::optional<double> seconds_of(const Sample& sample, Column column) {
  if (const auto given = sample.table.column_seconds.find(column);
      given != sample.table.column_seconds.end()) {
    return given->second;
  }
  if (column == Column::total) {
    if (sample.total_seconds) return sample.total_seconds;
    const bool whole_life =
        sample.seconds.contains(Step::spawn) && sample.seconds.contains(Step::exit);
    if (!whole_life) return std::nullopt;
  }
  double sum = 0;
  bool any_step = false;
  for (const auto& [step, seconds] : sample.seconds) {
    if (column != Column::total && column_of(step) != column) continue;
    sum += seconds;
    any_step = true;
  }
  if (!any_step) return std::nullopt;
  return sum;
}

}  // namespace gpulife
