#include "features/faster/remedy_trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "compare/summaries/summary.hpp"
#include "features/faster/faster_tuning.hpp"
#include "features/faster/remedy_script.hpp"

namespace gpulife {
namespace {

std::string settings_text(const ProgramRemedy& remedy) {
  Strings settings;
  for (const auto& [name, value] : remedy.environment) {
    if (!value) {
      settings.push_back(name + " unset");
    } else if (!value->starts_with(own_directory)) {
      settings.push_back(name + "=" + *value);
    } else if (remedy.place != DirectoryPlace::nowhere) {
      settings.push_back(name + " set to a private directory");
    }
  }
  return join(settings, ", ");
}

constexpr const char* part_time_metric = "part_time";

std::string seconds_fact(std::optional<double> seconds) {
  return seconds && std::isfinite(*seconds) ? fmt::format("{:.6f}", *seconds) : "";
}

std::optional<double> median_part_time(const Series* series) {
  if (series == nullptr) return std::nullopt;
  Values times;
  for (const auto& run : series->samples) {
    if (run.counts() && run.metrics.contains(part_time_metric))
      times.push_back(run.metrics.at(part_time_metric).value);
  }
  return times.empty() ? std::nullopt : std::optional(median(times));
}

// The runs may also have had a remedy that is not advised, so the winners' parts must explain it.
bool explains_quicker_run(const std::vector<RemedyTrial>& winners, const RemedyTrial& trial) {
  double in_parts = 0;
  for (const auto& each : winners)
    in_parts += each.batch == trial.batch ? each.part_saves.value_or(0) : 0;
  const double gain = trial.before() - trial.after();
  return trial.run_slower_by_at_most.value_or(1) <= 0 &&
         std::abs(gain - in_parts) < faster_tuning::share_not_from_parts * gain;
}

// A batch that shows in the whole run counts with that figure, which has its side effects too.
double saved_by(const std::vector<RemedyTrial>& winners) {
  double seconds = 0;
  int batch = 0;
  for (const auto& trial : winners) {
    const bool is_first = std::exchange(batch, trial.batch) != trial.batch;
    if (!trial.shows_in_run) seconds += trial.saves();
    if (trial.shows_in_run && is_first) seconds += trial.before() - trial.after();
  }
  return seconds;
}

// A failure in such a series is the program's own, and no remedy's.
bool is_plain_run(const Series& series, const Record& record) {
  return &series == record.series.data() ||
         (series.trial == trial_kind::baseline && series.stopped == stop_reason::failure);
}

}  // namespace

Series series_to_save(const Series& traced, const PartOfStart& part, int last_round) {
  Series series{.condition = traced.condition};
  for (const auto& run : traced.samples) {
    if (run.round > last_round && run.ok()) continue;
    series.samples.push_back(
        {.status = run.status,
         .warmup = run.warmup,
         .round = run.round,
         .started = run.started,
         .total_seconds = run.total_seconds,
         .metrics = {{part_time_metric, {part.seconds(run), "s"}}},
         .start = {.ready_seconds = run.start.ready_seconds, .ready_event = run.start.ready_event},
         .failure = run.failure,
         .output = run.output});
  }
  return series;
}

bool did_harm(RemedyResult result) {
  using namespace remedy_result;
  return result == slower || result == fails || result == changes_output || result == changes_work;
}

bool is_unsettled(RemedyResult result) {
  return result == remedy_result::unclear || result == remedy_result::no_time;
}

Facts facts_of(const ProgramRemedy* remedy, const RemedyOutcome& outcome) {
  Facts facts{{"result", outcome.result.text()},
              {"detail", outcome.detail},
              {"part_saves_s", seconds_fact(outcome.part_saves)},
              {"run_is_faster", outcome.run_is_faster ? "yes" : ""},
              {"run_slower_by_at_most_s", seconds_fact(outcome.run_slower_by_at_most)},
              {"batch", outcome.batch == 0 ? "" : std::to_string(outcome.batch)}};
  if (remedy != nullptr) {
    const bool has_own_cache = remedy->is_cache && remedy->place != DirectoryPlace::nowhere;
    facts.insert(
        {{"remedy", remedy->id},
         {"remedy_key", remedy->key()},
         {"title", remedy->title},
         {"part", remedy->part.title()},
         {"evidence", remedy->evidence},
         {"settings", settings_text(*remedy)},
         {"script", join(script_lines(*remedy), "\n")},
         {"wrapper", remedy->held_backend.empty() ? join(remedy->wrapper, " ") : "gpulife hold --"},
         {"cost", remedy->cost},
         {"only_if", remedy->only_if},
         {"is_cache", has_own_cache ? "yes" : ""},
         {"lasting_fix", remedy->lasting_fix},
         {"lasting_command", remedy->lasting_command}});
  }
  std::erase_if(facts, [](const auto& entry) { return entry.second.empty(); });
  return facts;
}

RemedyTrial::RemedyTrial(const Record& record, const Series& trial)
    : series(&trial),
      result(RemedyResult::from_record(fact(trial.facts, "result"))),
      detail(fact(trial.facts, "detail")),
      id(fact(trial.facts, "remedy")),
      key(fact(trial.facts, "remedy_key")),
      title(fact(trial.facts, "title")),
      evidence(fact(trial.facts, "evidence")),
      settings(fact(trial.facts, "settings")),
      wrapper(fact(trial.facts, "wrapper")),
      cost(fact(trial.facts, "cost")),
      only_if(fact(trial.facts, "only_if")),
      has_own_cache(!fact(trial.facts, "is_cache").empty()),
      lasting_fix(fact(trial.facts, "lasting_fix")),
      lasting_command(fact(trial.facts, "lasting_command")),
      part(fact(trial.facts, "part")),
      part_saves(parse_number(fact(trial.facts, "part_saves_s"))),
      run_is_faster(!fact(trial.facts, "run_is_faster").empty()),
      run_slower_by_at_most(parse_number(fact(trial.facts, "run_slower_by_at_most_s"))),
      batch(parse_integer(fact(trial.facts, "batch")).value_or(0)) {
  if (key.empty()) key = title;  // A record of 0.1.0 has no key.
  if (const auto text = fact(trial.facts, "script"); !text.empty()) script = split(text, '\n');
  if (trial.paired_with.value_or(record.series.size()) < record.series.size())
    baseline = &record.series[*trial.paired_with];
}

double RemedyTrial::before() const {
  return baseline == nullptr ? 0 : median_of(*baseline, Column::total).value_or(0);
}

double RemedyTrial::after() const { return median_of(*series, Column::total).value_or(0); }

std::optional<double> RemedyTrial::part_before() const { return median_part_time(baseline); }

std::optional<double> RemedyTrial::part_after() const { return median_part_time(series); }

RemedyTrials::RemedyTrials(const Record& record) {
  const auto& all = record.series;
  for (const auto& series : all) {
    if (failure == nullptr && is_plain_run(series, record)) failure = first_failure(series);
    if (series.trial == trial_kind::together) together.emplace(record, series);
    if (series.trial != trial_kind::remedy) continue;
    const RemedyTrial trial(record, series);
    auto& helpful = trial.only_if.empty() ? winners : conditional;
    (trial.result == remedy_result::helps ? helpful : others).push_back(trial);
  }
  const auto result = together ? together->result : RemedyResult();
  winners_withdrawn = !result.empty() && result != remedy_result::helps && !is_unsettled(result);
  if (winners_withdrawn) others.insert(others.begin(), winners.begin(), winners.end());
  if (winners_withdrawn || failure != nullptr) winners.clear();
  if (failure != nullptr) conditional.clear();
  if (winners.empty()) return;
  for (auto& trial : winners) trial.shows_in_run |= explains_quicker_run(winners, trial);
  // The last winner was tried on top of all the others, so the chain has measured the whole too.
  before = (result == remedy_result::helps ? *together : winners.front()).before();
  after = (result == remedy_result::helps ? *together : winners.back()).after();
  rests_on_parts = std::ranges::any_of(
      winners, [](const RemedyTrial& trial) { return trial.part_saves && !trial.shows_in_run; });
  if (rests_on_parts) after = std::max(0.0, before - saved_by(winners));
}

}  // namespace gpulife
