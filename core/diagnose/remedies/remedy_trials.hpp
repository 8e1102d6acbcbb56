#pragma once

#include <vector>

#include "model/record.hpp"
#include "support/text.hpp"

// The result of `gpulife doctor -- PROGRAM`, as its record has it: a trace, followed by trials.
namespace gpulife {

// The setting that marks a trace as the doctor's.
inline constexpr const char* remedy_budget = "remedy_budget_seconds";
// The setting with the time of the very first run, which no trial counts.
inline constexpr const char* first_run_setting = "first_run_seconds";

// A remedy's series, with its baseline's. One that was not tried has no baseline.
struct RemedyTrial {
  const Series* series = nullptr;
  const Series* baseline = nullptr;

  std::string operator[](const std::string& name) const { return fact(series->facts, name); }
  Strings script() const;
  // The medians without the remedy and with it.
  double before() const;
  double after() const;
};

// The trials of a record, which must outlive this, sorted by what became of them.
struct RemedyTrials {
  explicit RemedyTrials(const Record& record);

  const Sample* failure = nullptr;       // The program's own. There is no advice then.
  std::vector<RemedyTrial> winners;      // They helped, and are safe beyond the trial.
  std::vector<RemedyTrial> conditional;  // Each helped on top of those, but is not always safe.
  std::vector<RemedyTrial> others;
  std::optional<RemedyTrial> together;
  bool winners_withdrawn = false;  // Each helped, but all together did not. They are in `others`.
  // With no remedy and with all the winners; 0 without any.
  double before = 0;
  double after = 0;
};

}  // namespace gpulife
