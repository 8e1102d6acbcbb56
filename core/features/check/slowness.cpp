#include "features/check/slowness.hpp"

#include <algorithm>

#include "compare/matching.hpp"
#include "features/check/health_tuning.hpp"

namespace gpulife {
namespace {

// The step in which a sample ended early.
std::optional<Step> last_step(const Sample& sample) {
  return sample.failure ? find_named(all_steps, sample.failure->step) : std::nullopt;
}

bool includes(const Measure& measure, Step step) {
  return measure == Measure(step) || measure == Measure(column_of(step)) ||
         measure == Measure(Column::total);
}

bool was_finished(const Sample& sample, const Measure& measure) {
  return sample.ok() || std::ranges::all_of(all_steps, [&](Step step) {
           return !includes(measure, step) || sample.seconds.contains(step);
         });
}

double seconds_at_least(const Sample& sample, const Measure& measure) {
  if (sample.ok())
    return std::visit([&](const auto& key) { return seconds_of(sample, key); }, measure)
        .value_or(0);
  double sum = 0;
  for (const auto& [step, seconds] : sample.seconds) sum += includes(measure, step) ? seconds : 0;
  const auto step = last_step(sample);
  const bool was_in_it = sample.status == status::interrupted && step && includes(measure, *step);
  return sum + (was_in_it ? unfinished_seconds(sample, metric_key::unfinished_step) : 0);
}

}  // namespace

double unfinished_seconds(const Sample& sample, const char* key) {
  const auto found = sample.metrics.find(key);
  return found == sample.metrics.end() ? 0 : found->second.value;
}

std::vector<Excess> excesses_of(const Series& series, const TimeLimits& limits) {
  std::vector<Excess> excesses;
  for (const auto& limit : limits) {
    Excess excess{limit};
    bool kept = false;
    for (const auto& sample : series.samples) {
      const double seconds = seconds_at_least(sample, limit.measure);
      const bool finished = was_finished(sample, limit.measure);
      kept |= finished && seconds <= limit.seconds;
      if (seconds <= limit.seconds) continue;
      // A finished time says more than a later one that was cut short.
      if (excess.times++ > 0 && (!finished || seconds >= excess.seconds)) continue;
      excess.seconds = seconds;
      excess.unfinished = !finished;
    }
    if (excess.times > 0 && !kept) excesses.push_back(excess);
  }
  return excesses;
}

TimeLimits baseline_limits(const Records& baseline, const Series& series) {
  SummaryStore store;
  const auto summary = store.summarise(series);
  const Side now{.runs = {&summary}};
  TimeLimits limits;
  for (const auto& match : match_series(side_of(store.add_all(baseline)), now).matches) {
    // Another model or API is slower for no fault of the node's; a table may not say which it was.
    if (!match.same_work || (!match.exact && !match.old_runs[0]->kind->device.empty())) continue;
    for (const Column column : all_columns) {
      const auto usual = typical_seconds(match.old_runs, column);
      if (usual)
        limits.push_back({column, health_tuning::slower_than_baseline.longest(*usual), *usual});
    }
  }
  return limits;
}

}  // namespace gpulife
