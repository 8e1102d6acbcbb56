#include "diagnose/remedies/remedy_trials.hpp"

#include <algorithm>

#include "compare/summaries/summary.hpp"
#include "diagnose/evidence.hpp"
#include "diagnose/remedies/start_remedy.hpp"

namespace gpulife {

Strings RemedyTrial::script() const {
  const auto text = fact(series->facts, "script");
  return text.empty() ? Strings() : split(text, '\n');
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
    const RemedyTrial trial{&series, series.paired_with.value_or(all.size()) < all.size()
                                         ? &all[*series.paired_with]
                                         : nullptr};
    if (series.trial == trial_kind::together) together = trial;
    if (series.trial != trial_kind::remedy) continue;
    auto& helpful = trial["only_if"].empty() ? winners : conditional;
    (trial["result"] == remedy_result::helps ? helpful : others).push_back(trial);
  }
  const auto result = together ? (*together)["result"] : "";
  winners_withdrawn = !contains(
      Strings{"", remedy_result::helps, remedy_result::unclear, remedy_result::no_time}, result);
  if (winners_withdrawn) others.insert(others.begin(), winners.begin(), winners.end());
  if (winners_withdrawn || failure != nullptr) winners.clear();
  if (failure != nullptr) conditional.clear();
  if (winners.empty()) return;
  // The last winner was tried on top of all the others, so the chain has measured the whole too.
  before = (result == remedy_result::helps ? *together : winners.front()).before();
  after = (result == remedy_result::helps ? *together : winners.back()).after();
}

}  // namespace gpulife
