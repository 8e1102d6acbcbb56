#include "features/faster/remedy_trials.hpp"

#include <algorithm>

#include "compare/summaries/summary.hpp"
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

}  // namespace

bool did_harm(RemedyResult result) {
  using namespace remedy_result;
  return result == slower || result == fails || result == changes_output || result == changes_work;
}

bool is_unsettled(RemedyResult result) {
  return result == remedy_result::unclear || result == remedy_result::no_time;
}

Facts facts_of(const ProgramRemedy* remedy, const RemedyOutcome& outcome) {
  Facts facts{{"result", outcome.result.text()}, {"detail", outcome.detail}};
  if (remedy != nullptr) {
    const bool has_own_cache = remedy->is_cache && remedy->place != DirectoryPlace::nowhere;
    facts.insert(
        {{"remedy", remedy->id},
         {"remedy_key", remedy->key()},
         {"title", remedy->title},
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
      lasting_command(fact(trial.facts, "lasting_command")) {
  if (key.empty()) key = title;  // A record of 0.1.0 has no key.
  if (const auto text = fact(trial.facts, "script"); !text.empty()) script = split(text, '\n');
  if (trial.paired_with.value_or(record.series.size()) < record.series.size())
    baseline = &record.series[*trial.paired_with];
}

double RemedyTrial::before() const {
  return baseline == nullptr ? 0 : median_of(*baseline, Column::total).value_or(0);
}

double RemedyTrial::after() const { return median_of(*series, Column::total).value_or(0); }

RemedyTrials::RemedyTrials(const Record& record) {
  const auto& all = record.series;
  for (const auto& series : all) {
    const bool is_own_failure = &series == all.data() || (series.trial == trial_kind::baseline &&
                                                          series.stopped == stop_reason::failure);
    if (failure == nullptr && is_own_failure) failure = first_failure(series);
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
  // The last winner was tried on top of all the others, so the chain has measured the whole too.
  before = (result == remedy_result::helps ? *together : winners.front()).before();
  after = (result == remedy_result::helps ? *together : winners.back()).after();
}

}  // namespace gpulife
