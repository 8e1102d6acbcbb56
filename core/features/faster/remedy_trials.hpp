#pragma once

#include <vector>

#include "findings/remedies/program_remedy.hpp"

// The result of `gpulife doctor -- PROGRAM`, as its record has it: a trace, followed by trials.
namespace gpulife {

// The setting that marks a trace as the doctor's.
inline constexpr const char* remedy_budget = "remedy_budget_seconds";
// The setting with the time of the very first run, which no trial counts.
inline constexpr const char* first_run_setting = "first_run_seconds";

// What became of a remedy. A record keeps the name.
using RemedyResult = Id<struct RemedyResultTag>;

namespace remedy_result {
inline constexpr RemedyResult helps{"helps"};
inline constexpr RemedyResult no_gain{"no-gain"};
inline constexpr RemedyResult slower{"slower"};
inline constexpr RemedyResult unclear{"unclear"};
inline constexpr RemedyResult fails{"fails"};
inline constexpr RemedyResult changes_output{"changes-output"};
inline constexpr RemedyResult changes_work{"changes-work"};
inline constexpr RemedyResult too_small{"too-small"};
inline constexpr RemedyResult not_applicable{"not-applicable"};
inline constexpr RemedyResult no_time{"no-time"};
}  // namespace remedy_result

// Whether the program failed, did something else or got slower with the remedy.
bool did_harm(RemedyResult result);
// Whether more time might have given another result.
bool is_unsettled(RemedyResult result);

// A result with its reason, where the result alone does not say enough.
struct RemedyOutcome {
  RemedyResult result;
  std::string detail;
  // Its proven gain in its part, less any proven loss elsewhere.
  std::optional<double> part_saves;
  bool run_is_faster = false;  // That is proven too, for all of its batch together.
  std::optional<double> run_slower_by_at_most;
  int batch = 0;  // Remedies with one number were tried in the same runs. 0 in a record of 0.1.0.
};

// A trial's runs up to this round, and any that failed, with only their times and their failures.
Series series_to_save(const Series& traced, const PartOfStart& part, int last_round);

// The facts of a trial's series, which RemedyTrial reads back. Null is for all remedies together.
Facts facts_of(const ProgramRemedy* remedy, const RemedyOutcome& outcome);

// A remedy's trial, as a record has it. ProgramRemedy explains the members of the same names.
struct RemedyTrial {
  RemedyTrial(const Record& record, const Series& trial);

  const Series* series;
  const Series* baseline = nullptr;  // Null if it was not tried.
  RemedyResult result;
  std::string detail;
  std::string id;
  std::string key;
  std::string title;
  std::string evidence;
  std::string settings;  // Its variables, in words.
  Strings script;
  std::string wrapper;
  std::string cost;
  std::string only_if;
  bool has_own_cache = false;
  std::string lasting_fix;
  std::string lasting_command;

  std::string part;  // Its title.
  std::optional<double> part_saves;
  bool run_is_faster = false;
  std::optional<double> run_slower_by_at_most;
  int batch = 0;
  // The fall of the whole run is the gain of its batch's winners. RemedyTrials completes this.
  bool shows_in_run = run_is_faster;

  // The medians of the whole run without the remedy's batch and with it, and those of its part.
  double before() const;
  double after() const;
  std::optional<double> part_before() const;
  std::optional<double> part_after() const;
  // On its part if that is proven, or else on the whole run.
  double saves() const { return part_saves.value_or(before() - after()); }
};

// The trials of a record, which must outlive this, sorted by what became of them.
struct RemedyTrials {
  explicit RemedyTrials(const Record& record);

  const Sample* failure = nullptr;       // The program's own. There is no advice then.
  std::vector<RemedyTrial> winners;      // They helped, and are safe beyond the trial.
  std::vector<RemedyTrial> conditional;  // Each helped on top of those, but is not always safe.
  std::vector<RemedyTrial> others;
  std::optional<RemedyTrial> together;
  bool winners_withdrawn = false;  // Each helped, but just these together did harm. See `others`.
  // With no remedy and with all the winners; 0 without any.
  double before = 0;
  double after = 0;
  bool rests_on_parts = false;  // Then `after` is not measured, but is `before` less the gains.
};

}  // namespace gpulife
