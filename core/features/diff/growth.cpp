#include "features/diff/growth.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "features/diff/diff_tuning.hpp"
#include "findings/evidence.hpp"
#include "findings/node_tuning.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// What stays of an entry across an update: its kind, name, library and request. The version in a
// library's name, the names of files, and the size in a request's upper bits may all change.
using SinkKey = std::tuple<std::string, std::string, std::string, std::uint64_t>;

SinkKey sink_key(const ProfileEntry& entry) {
  auto library = entry.where.substr(0, entry.where.find(".so"));
  library.erase(library.find_last_not_of("0123456789.-") + 1);
  const bool is_code = entry.kind != "call" && entry.kind != "wait";
  return {entry.kind, entry.name, is_code ? library : "", entry.request & 0xffffU};
}

// The entries of one key on one side.
struct SinkSum {
  double seconds = 0;
  double calls = 0;
  std::map<std::string, double> by_text;

  std::string text() const {
    const auto most = std::ranges::max_element(by_text, {}, [](auto& each) { return each.second; });
    return most->first + (most->second < diff_tuning::share_to_stand_alone * seconds
                              ? ", and others like it"
                              : "");
  }
};

// The steps whose profiles explain one measure.
using ProfiledSteps = std::vector<Step>;

// A doctor profiles one device of a platform, and `ab` the very devices of each side's series.
bool is_profile_of(const Series& profile, const Series& timed, bool of_first_build) {
  return profile.trial == trial_kind::attribution && profile.condition.program.empty() &&
         same_platform(profile, timed) &&
         profile.condition.cache == (of_first_build ? "cold" : timed.condition.cache) &&
         profile.side == timed.side && (timed.side.empty() || profile.devices == timed.devices);
}

// The profiled samples of the runs' records that reached the step.
std::vector<const Sample*> profiled_samples(const SeriesSummaries& runs, Step step,
                                            bool of_first_build) {
  std::vector<const Sample*> samples;
  for (const auto* run : runs) {
    for (const auto& series : run->record->whole->series) {
      if (!is_profile_of(series, *run->whole, of_first_build)) continue;
      for (const auto& sample : series.samples) {
        if (sample.counts() && seconds_of(sample, step)) samples.push_back(&sample);
      }
    }
  }
  return samples;
}

// As shares of the step's undisturbed time, like those that the doctor prints.
std::map<SinkKey, SinkSum> sink_sums(const std::vector<const Sample*>& samples,
                                     const ProfiledSteps& steps, double step_seconds) {
  double profiled = 0;
  double explained = 0;
  std::vector<const ProfileEntry*> entries;
  for (const auto* sample : samples) {
    for (const Step step : steps) profiled += seconds_of(*sample, step).value_or(0);
    for (const auto& entry : sample->profile) {
      if (std::ranges::none_of(steps, [&](Step step) { return name_of(step) == entry.step; }))
        continue;
      entries.push_back(&entry);
      if (entry.kind != "other-thread") explained += entry.seconds;
    }
  }
  const double scale = step_seconds / std::max({profiled, explained, 1e-9});
  std::map<SinkKey, SinkSum> sums;
  for (const auto* entry : entries) {
    auto& sum = sums[sink_key(*entry)];
    sum.seconds += entry->seconds * scale;
    sum.calls += static_cast<double>(entry->calls) / static_cast<double>(samples.size());
    sum.by_text[sink_text(*entry)] += entry->seconds * scale;
  }
  return sums;
}

StepGrowth growth_of_step(const Match& match, const ProfiledSteps& steps,
                          const Judgement& judgement) {
  const Step step = steps[0];
  const bool is_cold = is_first_build(judgement.measure);
  const auto old_samples = profiled_samples(match.old_runs, step, is_cold);
  const auto new_samples = profiled_samples(match.new_runs, step, is_cold);
  const auto name = is_cold             ? name_of(FirstBuild{})
                    : steps.size() == 1 ? name_of(step)
                                        : name_of(column_of(step));
  StepGrowth growth{name, &judgement, {}, !old_samples.empty(), !new_samples.empty()};
  auto before = sink_sums(old_samples, steps, judgement.old_seconds);
  for (const auto& [key, now] : sink_sums(new_samples, steps, judgement.new_seconds)) {
    const SinkGrowth sink{now.text(),
                          std::get<0>(key) == "other-thread",
                          growth.old_is_profiled ? before[key].seconds : judgement.old_seconds,
                          now.seconds,
                          before[key].calls,
                          now.calls};
    if (sink.growth() >= diff_tuning::least_share_of_growth * judgement.delta())
      growth.sinks.push_back(sink);
  }
  sort_descending_by(growth.sinks, &SinkGrowth::growth);
  if (growth.sinks.size() > diff_tuning::most_sinks_of_step)
    growth.sinks.resize(diff_tuning::most_sinks_of_step);
  return growth;
}

// The doctor takes so few samples of a very slow node that even a large change may get no verdict.
bool has_grown(const Judgement& judgement) {
  if (judgement.delta() <= 0) return false;
  return judgement.verdict == Verdict::slower ||
         (judgement.verdict == Verdict::inconclusive && judgement.is_comparable() &&
          node_tuning::grown_step.is_exceeded(judgement.old_seconds, judgement.new_seconds));
}

// Setup can be slower as a whole, though none of its steps is proven so.
void add_growth_of_setup(const SeriesComparison& series, std::vector<StepGrowth>& grown) {
  const auto* setup = judgement_of(series.judgements, Column::setup);
  if (setup == nullptr || setup->verdict != Verdict::slower) return;
  ProfiledSteps steps;
  for (const Step step : all_steps) {
    if (step == Step::spawn || column_of(step) != Column::setup) continue;
    if (std::ranges::count(grown, name_of(step), &StepGrowth::name) > 0) return;
    steps.push_back(step);
  }
  grown.push_back(growth_of_step(series.match, steps, *setup));
}

}  // namespace

std::vector<StepGrowth> growth_in(const SeriesComparison& series) {
  const auto takes_profiles = [](const SeriesSummary* run) {
    if (run->whole == nullptr) return false;
    const auto is_own = [&](const Series& each) {
      return is_profile_of(each, *run->whole, false) || is_profile_of(each, *run->whole, true);
    };
    return run->whole->trial == trial_kind::overview ||
           (!run->whole->side.empty() && std::ranges::any_of(run->record->whole->series, is_own));
  };
  const auto& match = series.match;
  if (!std::ranges::all_of(match.old_runs, takes_profiles) ||
      !std::ranges::all_of(match.new_runs, takes_profiles))
    return {};
  std::vector<StepGrowth> steps;
  for (const Step step : all_steps) {
    if (step == Step::spawn || step == Step::exit) continue;  // The profiler sees neither.
    const bool is_column = std::ranges::count(all_measures(), Measure(step)) == 0;
    const auto* judgement =
        judgement_of(series.judgements, is_column ? Measure(column_of(step)) : step);
    if (judgement != nullptr && has_grown(*judgement))
      steps.push_back(growth_of_step(match, {step}, *judgement));
  }
  add_growth_of_setup(series, steps);
  if (const auto* cold = judgement_of(series.judgements, FirstBuild{});
      cold != nullptr && has_grown(*cold))
    steps.push_back(growth_of_step(match, {Step::build, Step::kernel, Step::launch}, *cold));
  // `ab` profiles only for a proven change.
  if (!match.new_runs.empty() && !match.new_runs[0]->whole->side.empty())
    std::erase_if(steps, [](const StepGrowth& each) { return !each.new_is_profiled; });
  sort_descending_by(steps, [](const StepGrowth& each) { return each.judgement->delta(); });
  return steps;
}

}  // namespace gpulife
