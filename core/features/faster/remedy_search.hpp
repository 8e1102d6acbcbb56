#pragma once

#include <map>
#include <span>

#include "compare/gpu_work.hpp"
#include "features/faster/remedy_sampling.hpp"
#include "support/files.hpp"

namespace gpulife {

// One way to start the program, with what the doctor has learnt of it.
struct KnownStart {
  Trial traced;                // Ready to be sampled.
  double run_seconds = 0;      // What one run costs, with its preparation.
  double program_seconds = 0;  // What a warm run takes at least.
  std::optional<Trial> warm;   // Its latest warm runs.
  std::optional<Trial> first;  // Its only run so far, which may have been cold.
};

// Tries remedies in pairs of traced runs, on top of the safe ones that have helped so far, and adds
// the trials to the record. A remedy helps only if the program still does the same work.
class RemedySearch {
 public:
  RemedySearch(Executor& executor, Record& record, Facts environment, Budget budget,
               KnownStart start);

  std::size_t count_to_try(std::span<const ProgramRemedy> remedies) const;
  void try_all(ProgramRemedies remedies);

  // Warm runs with just the winners; none if there was no time for them.
  const std::optional<Trial>& runs_as_left() const { return best_.warm; }

 private:
  // The trials and batches that RemedySampling describes.
  struct Experiment {
    Trials trials;
    std::vector<RemedyBatch> batches;

    const Trial& with(std::size_t batch) const { return trials[batch + 1]; }
    std::size_t below(std::size_t batch) const {
      return with(batch).series.paired_with.value_or(0);
    }
  };

  double seconds_left() const { return budget_.left(executor_.now()); }
  bool may_count_first_run(const ProgramRemedy& remedy) const;
  double seconds_for(const ProgramRemedy& remedy) const;
  bool can_go_on() const;
  RemedyOutcome reason_to_skip(const ProgramRemedy& remedy) const;
  void skip(const ProgramRemedy& remedy, const RemedyOutcome& outcome);
  void apply(const ProgramRemedy& remedy, Trial& trial) const;
  ProgramRemedy with_directories(ProgramRemedy remedy);

  Experiment plan(const std::vector<ProgramRemedies>& batches);
  void sample(Experiment& experiment, double later);
  void try_next();
  void try_group(const ProgramRemedy& group);

  Trial run_again(StoppingRule&& rule);
  RemedyOutcome changed_results(const Trial& with, std::vector<GpuWork> expected, WorkKept kept);
  void check(Experiment& experiment, std::size_t position);
  void conclude(const Experiment& experiment, std::size_t position);
  void adopt_winners(const Experiment& experiment, std::size_t position, bool is_exact);
  void check_winners();

  Executor& executor_;
  Record& record_;
  Facts environment_;
  Budget budget_;
  std::map<Path, ScratchDirectory> scratch_;  // By parent.
  Trial untouched_;
  KnownStart best_;  // With every safe remedy that has helped so far.
  ProgramRemedies waiting_;
  CommonResults usual_results_;
  // Of the winners, while they have run only beside a remedy that is not advised.
  std::optional<std::vector<GpuWork>> unchecked_work_;
  bool warm_run_is_unused_ = true;  // The trace that chose the remedies can begin the first pair.
  int batches_concluded_ = 0;
};

}  // namespace gpulife
