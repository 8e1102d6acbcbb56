#include "features/probe/watch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/probe/launch_periods.hpp"
#include "features/probe/probe_results.hpp"
#include "features/probe/probe_tuning.hpp"
#include "features/probe/rules/probe_rules.hpp"
#include "measure/budget.hpp"
#include "record/note_kind.hpp"

namespace gpulife {
namespace {

const NoteKind one_device_watched{
    "one-device-watched",
    "A watch follows one device, here {}; start one for each with --devices.",
    {Privacy::harmless}};
const NoteKind idle_gaps_left_out{"idle-gaps-left-out",
                                  "The watch was too short to measure launches after idle gaps."};

// The stopping rule of a watch, whose trials are the launches and, if there is time, the idle gaps.
// Between rounds it moves the new sample to the log and the record, so that the trials do not grow.
class WatchSampling final : public StoppingRule {
 public:
  WatchSampling(Record& record, const WatchTimes& times, WatchLog& log, double now)
      : record_(record), times_(times), log_(log), budget_(times.duration, now) {}

  Round next_round(Trials& trials, double now) override {
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (!trials[i].sample_costs.empty())
        save(trials[i], record_.series.size() - trials.size() + i);
    }
    auto& launches = trials[0];
    const bool has_enough = !launches.series.samples.empty() &&
                            budget_.left(now) <= probe_tuning::negligible_rest_of_watch;
    if (log_failed || launches.finished() || has_enough) return {};
    set_duration(launches,
                 std::clamp(budget_.left(now), probe_tuning::window_seconds, times_.interval));
    return {trials.back().series.samples.empty() ? &trials.back() : &launches};
  }

  std::optional<double> seconds_left(const Trials& /*trials*/, double now) override {
    return std::max(0.0, budget_.left(now));
  }

  bool log_failed = false;

 private:
  void save(Trial& trial, std::size_t position) {
    auto& samples = trial.series.samples;
    // The engine needs only the last sample, to tell a second failure in a row.
    samples.erase(samples.begin(), samples.end() - 1);
    trial.sample_costs.clear();
    const bool back_to_back = trial.series.condition.workload == workload::jitter;
    const auto summary = back_to_back ? summarised(samples[0]) : samples[0];
    auto& kept = record_.series[position].samples;
    const auto total = std::ranges::find_if(kept, &Sample::ok);
    if (summary.ok() && total != kept.end() && !times_.is_short()) {
      fold_into(*total, summary);
    } else if (summary.ok() || kept.size() < probe_tuning::most_failures_kept) {
      kept.push_back(times_.is_short() ? samples[0] : summary);
    }
    log_failed = !log_.append({.run_id = record_.run_id, .series = position, .sample = summary});
  }

  Record& record_;
  const WatchTimes& times_;
  WatchLog& log_;
  Budget budget_;
};

}  // namespace

Record keep_watch(Executor& executor, const ProbeRequest& request, const WatchTimes& times,
                  WatchLog& log) {
  auto [record, trials] = prepare_probe(executor, request);
  if (trials.empty()) {
    record.findings = diagnose(Evidence(record), probe_rules());
    log.begin(record);
    return record;
  }
  if (trials.size() > 2) {
    record.notes.push_back(one_device_watched(probed_title(trials[0].series)));
  }
  set_duration(trials[1], probe_tuning::idle_gaps_seconds);
  trials.resize(times.duration >= probe_tuning::shortest_watch_with_gaps ? 2 : 1);
  if (trials.size() == 1) record.notes.push_back(idle_gaps_left_out());
  for (const auto& trial : trials) record.series.push_back(trial.series);
  record.settings[setting_key::interval_seconds] = fmt::format("{}", times.interval);
  record.settings[setting_key::duration_seconds] = fmt::format("{}", times.duration);
  record.interrupted = true;  // Until a last line says otherwise.
  WatchSampling rule(record, times, log, executor.now());
  rule.log_failed = !log.begin(record);
  run_experiment(trials, executor, rule);
  record.interrupted = rule.log_failed || executor.stop_requested();
  record.findings = diagnose(Evidence(record), probe_rules());
  log.append({.run_id = record.run_id,
              .last = true,
              .interrupted = record.interrupted,
              .findings = record.findings});
  return record;
}

}  // namespace gpulife
