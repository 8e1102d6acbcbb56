#pragma once

#include <map>
#include <span>

#include "compare/gpu_work.hpp"
#include "features/faster/remedy_sampling.hpp"
#include "findings/remedies/program_remedy.hpp"
#include "support/files.hpp"

namespace gpulife {

// One way to start the program, with what the doctor has learnt of it.
struct KnownStart {
  Trial timed;                 // Ready to be sampled.
  double run_seconds = 0;      // What one run costs, with its preparation.
  double program_seconds = 0;  // What a warm run takes at least.
  std::vector<GpuWork> work;
  bool work_is_of_first_run = false;
};

// Tries remedies in pairs of runs, each on top of the safe ones that have helped so far, and adds
// the trials to the record. A remedy helps only if the program still does the same work.
class RemedySearch {
 public:
  RemedySearch(Executor& executor, Record& record, Facts environment, Budget budget,
               KnownStart start);

  std::size_t count_to_try(std::span<const ProgramRemedy> remedies) const;
  void try_all(std::span<const ProgramRemedy> remedies);

  // A traced run with all the winners; none without any.
  const std::optional<Trial>& trace_of_winners() const { return trace_of_winners_; }

 private:
  // One remedy's pairs of runs.
  struct Attempt {
    ProgramRemedy remedy;
    Trial changed;  // Never sampled.
    Trials pairs;   // Empty if it got no trial.
    RemedyOutcome outcome;
  };

  double seconds_left() const { return budget_.left(executor_.now()); }
  bool can_go_on() const;
  bool is_worth_trying(const ProgramRemedy& remedy) const;
  double expected_run_seconds(const ProgramRemedy& remedy) const;
  RemedyOutcome reason_to_skip(const ProgramRemedy& remedy) const;
  Trial with_remedy_applied(Trial trial, const ProgramRemedy& remedy);

  void try_group(const ProgramRemedy& group, double later);
  void try_together();
  Attempt attempt(const ProgramRemedy& remedy, double later);
  RemedyOutcome compare(Trials& pairs, const std::string& activity, RemedyTime time);
  void learn_more_results(const Trial& baseline);
  std::optional<Trial> trace_once(const Trial& trial);
  std::optional<Trial> confirm_work(Attempt& attempt);
  void conclude(Attempt attempt);
  void add_to_record(Trials pairs);

  Executor& executor_;
  Record& record_;
  Facts environment_;
  Budget budget_;
  std::map<Path, ScratchDirectory> scratch_;  // By parent.
  Trial untouched_;
  double untouched_seconds_;
  KnownStart best_;  // With every safe remedy that has helped so far.
  CommonResults usual_results_;
  std::optional<Trial> trace_of_winners_;
};

}  // namespace gpulife
