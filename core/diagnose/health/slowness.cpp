#include "diagnose/health/slowness.hpp"

#include <algorithm>

#include "compare/matching.hpp"
#include "diagnose/evidence.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// Single samples scatter far more than the medians that `diff` compares.
constexpr Criteria baseline_margins{.threshold = 0.5, .min_delta = 0.05};

// A call that takes this many times as long as its like has stalled.
constexpr double stall_factor = 5;

double unfinished_seconds(const Sample& sample, const char* name) {
  const auto found = sample.metrics.find(name);
  return found == sample.metrics.end() ? 0 : found->second.value;
}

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
    return std::visit([&](auto key) { return seconds_of(sample, key); }, measure).value_or(0);
  double sum = 0;
  for (const auto& [step, seconds] : sample.seconds) sum += includes(measure, step) ? seconds : 0;
  const auto step = last_step(sample);
  const bool was_in_it = sample.status == status::interrupted && step && includes(measure, *step);
  return sum + (was_in_it ? unfinished_seconds(sample, unfinished_time::step) : 0);
}

// The longest that a like call has taken, in this step and on this platform; 0 if none has ended.
double longest_like_call(const Record& record, const Series& own, const Sample& cut, Step step) {
  const bool on_one_gpu = cut.failure->device.has_value();
  double longest = on_one_gpu ? unfinished_seconds(cut, unfinished_time::slowest_device) : 0;
  for (const auto& series : record.series) {
    if (!same_platform(series, own) || series.gpus == 0) continue;
    const double scale =
        on_one_gpu ? 1 : std::max(1.0, static_cast<double>(own.gpus) / series.gpus);
    for (const auto& sample : series.samples) {
      const auto each = sample.worker.device_seconds.find(step);
      const bool itemised = on_one_gpu && each != sample.worker.device_seconds.end();
      longest = std::max(longest, itemised ? std::ranges::max(each->second)
                                           : scale * seconds_of(sample, step).value_or(0));
    }
  }
  return longest;
}

// The longest step of any kind, as the share of one GPU if that is what it is compared with.
double longest_step(const Record& record, bool per_gpu) {
  double longest = 0;
  for (const auto& series : record.series) {
    for (const auto& sample : series.samples) {
      for (const auto& [step, seconds] : sample.seconds)
        longest = std::max(longest, seconds / (per_gpu ? std::max(1, series.gpus) : 1));
    }
  }
  return longest;
}

}  // namespace

void mark_late_hang(Record& record, double deadline) {
  for (auto& series : record.series) {
    if (series.samples.empty() || series.gpus == 0) continue;
    auto& cut = series.samples.back();
    const auto step = last_step(cut);
    if (cut.status != status::interrupted || !step) continue;
    const double waited = unfinished_seconds(cut, unfinished_time::call);
    const double like = longest_like_call(record, series, cut, *step);
    const double usual = like > 0 ? like : longest_step(record, cut.failure->device.has_value());
    // A sound node may pause for a moment. Without a like call to go by, the doubt is greater.
    const double least = like > 0 ? std::min(2.0, deadline / 5) : deadline / 4;
    if (waited < std::max(least, stall_factor * usual)) continue;
    cut.status = status::timeout;
    cut.failure->error = "no answer within " + format_duration(waited);
    if (like > 0) cut.failure->error += ", where others took " + format_duration(like) + " at most";
  }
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
      if (usual) limits.push_back({column, baseline_margins.longest_tolerated(*usual), *usual});
    }
  }
  return limits;
}

}  // namespace gpulife
