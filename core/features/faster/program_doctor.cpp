#include "features/faster/program_doctor.hpp"

#include <fmt/core.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "features/faster/faster_tuning.hpp"
#include "features/faster/remedy_search.hpp"
#include "features/faster/remedy_trials.hpp"
#include "features/trace/public.hpp"
#include "findings/remedies/remedy_table.hpp"
#include "linux/file_systems.hpp"
#include "linux/resources.hpp"
#include "measure/node/launcher.hpp"
#include "measure/node/node_facts.hpp"
#include "measure/plan.hpp"
#include "record/note_kind.hpp"
#include "record/text/failure_text.hpp"

namespace gpulife {
namespace {

const NoteKind only_first_run_traced{
    "only-first-run-traced",
    "Only the first run was traced. It may have filled caches that make later runs quicker."};
const NoteKind no_driver_call{"no-driver-call", "No call of a GPU driver was seen."};
const NoteKind devices_not_listed{"devices-not-listed",
                                  "Some remedies need a list of the devices, which failed: {}.",
                                  {Privacy::message}};

// The program's own sample also has the end of its output, for when it has failed.
std::vector<Series> of_last_run(const Trial& traced) {
  auto processes = traced.processes;
  if (!processes.empty()) processes[0].samples = {traced.series.samples.back()};
  return processes;
}

// Much of a first run may be work that no later run repeats.
double least_warm_seconds(const Sample& run, bool was_warm) {
  double seconds = run.total_seconds.value_or(0);
  for (const auto& part : run.start.account()) {
    if (!was_warm && contains(Strings{startup_kind::compile, startup_kind::bytecode,
                                      startup_kind::read, startup_kind::child},
                              part.kind))
      seconds -= part.seconds;
  }
  return seconds;
}

// Drivers and frameworks load shared objects from their caches.
HomeDirectory state_of_home(const Facts& environment, const SystemRoot& root) {
  const auto home = fact(environment, "HOME");
  auto parent = home + "/.cache";
  if (access(parent.c_str(), F_OK) != 0) parent = home;
  struct statvfs status {};
  if (access(parent.c_str(), W_OK) != 0 || statvfs(parent.c_str(), &status) != 0 ||
      (status.f_flag & ST_NOEXEC) != 0)
    return HomeDirectory::unusable;
  return is_network_file_system(file_system_of(root, parent)) ? HomeDirectory::on_network
                                                              : HomeDirectory::local;
}

class ProgramDoctorRun {
 public:
  ProgramDoctorRun(Executor& executor, ProgramDoctorRequest request)
      : executor_(executor),
        request_(std::move(request)),
        untouched_(traced_trial(timed_trial(request_.command, request_.options))) {
    untouched_.series.trial = {};
    untouched_.invocation.program.keeps_results = true;
    untouched_.invocation.timeout = std::min(request_.options.timeout, request_.budget);
  }

  Record run() && {
    trace_and_choose();
    if (search_) search_->try_all(remedies_);
    const RemedyTrials trials(record_);
    // What the trace found may explain a run of its own that failed, but not a later one.
    if (trials.failure != nullptr && search_) record_.findings.clear();
    if (search_ && trials.failure == nullptr && !trials.winners_withdrawn)
      show_what_is_left(!trials.winners.empty());
    record_.interrupted = executor_.stop_requested();
    return std::move(record_);
  }

 private:
  double seconds_left() const { return budget_.left(executor_.now()); }

  // The first run may fill caches, so a second one is the better evidence. It is made if it is
  // cheap, or if the budget has no other use.
  void trace_and_choose() {
    const auto first = trace_once();
    first_cost_ = first.seconds_spent();
    first_processes_ = first.processes;
    if (!first.series.samples.empty()) first_seconds_ = first.series.samples[0].total_seconds;
    if (status_of(first.series) != status::ok ||
        first_cost_ >= budget_.share(faster_tuning::second_trace_shares).seconds()) {
      choose_from(first);
      if (!search_ || search_->count_to_try(remedies_) > 0 ||
          faster_tuning::spare_for_second_trace * first_cost_ > seconds_left())
        return;
    }
    const auto second = trace_once();
    was_traced_twice_ = !second.series.samples.empty();
    choose_from(was_traced_twice_ ? second : first);
  }

  Trial trace_once(double ends = unlimited) {
    Trials traced{untouched_};
    traced[0].activity = "Tracing the program";
    traced[0].keeps_interrupted = true;
    run_experiment(traced, executor_, FixedRuns(1, ends));
    return std::move(traced[0]);
  }

  // There is no search if the program does not work.
  void choose_from(const Trial& traced) {
    const bool works = status_of(traced.series) == status::ok && !executor_.stop_requested();
    make_record(traced, works);
    search_.reset();
    blind_spots_ = traced.notes;
    set_findings(was_traced_twice_ ? after_first_run(record_.series) : record_.series);
    if (!works) return;
    record_.settings[first_run_setting] = fmt::format("{}", first_seconds_.value_or(0));
    run_seconds_ = traced.sample_costs.back();
    // A remedy that hangs the program must not use up the budget.
    untouched_.invocation.timeout =
        std::min(request_.options.timeout,
                 faster_tuning::timeout_seconds + faster_tuning::timeout_runs * first_cost_);
    const auto& environment = request_.environment;
    remedies_ = suggest_remedies(
        {.trace = record_,
         .command = request_.command,
         .environment = environment,
         .caches_were_warm = was_traced_twice_ || !request_.options.prepare.empty(),
         .ran_to_exit = request_.options.until.event.empty() ||
                        request_.options.until.event == ready_event::exit,
         .numa_nodes = usable_numa_nodes(executor_.root),
         .has_unseen_calls = !traced.notes.empty(),
         .is_one_rank_of_many = parallel_rank(environment).has_value(),
         .home = state_of_home(environment, executor_.root)});
    KnownStart start{untouched_, run_seconds_,
                     least_warm_seconds(record_.series[0].samples[0], was_traced_twice_)};
    (was_traced_twice_ ? start.warm : start.first) = traced;
    search_.emplace(executor_, record_, environment, budget_, std::move(start));
  }

  void make_record(const Trial& traced, bool works) {
    Plan plan{.notes = traced.notes};
    Strings backends;
    for (auto& process : of_last_run(traced)) {
      for (const auto& name : split_list(process.backend, '+')) {
        if (executor_.installation.backends.contains(name)) add_once(backends, name);
      }
      plan.trials.push_back({.series = std::move(process)});
    }
    if (plan.trials.empty()) {
      plan.trials.push_back({.series = traced.series});
    }
    const double timeout = std::clamp(seconds_left(), 1.0, faster_tuning::seconds_to_list_devices);
    Survey survey;
    if (works && !backends.empty()) survey = survey_backends(executor_, {backends, {}, timeout});
    if (works && backends.empty()) plan.notes.push_back(no_driver_call());
    for (const auto& backend : survey) {
      for (auto& trial : plan.trials) add_listed_facts(backend.inventory, trial.series);
      if (backend.inventory.survey.ok()) continue;
      plan.notes.push_back(devices_not_listed(failure_text(backend.inventory.survey)));
    }
    record_ = record_of(executor_, record_kind::trace, survey, plan, timeout);
    record_.settings = settings_of(request_.options);
    record_.settings[setting_key::command] = command_text(request_.command);
    record_.settings[remedy_budget] = fmt::format("{}", request_.budget);
  }

  // The rules compare the builds of two runs. As a warm-up, the first counts for nothing else.
  std::vector<Series> after_first_run(std::vector<Series> processes) const {
    for (auto& process : processes) {
      const auto first = std::ranges::find(first_processes_, process.condition, &Series::condition);
      if (first == first_processes_.end() || counted_samples(*first) == 0 ||
          counted_samples(process) == 0)
        continue;
      process.samples.insert(process.samples.begin(), first->samples[0])->warmup = true;
    }
    return processes;
  }

  void set_findings(std::vector<Series> processes) {
    const Record traced{.kind = record_kind::trace,
                        .node = record_.node,
                        .series = std::move(processes),
                        .notes = blind_spots_};
    record_.findings = diagnose(Evidence(traced), trace_rules());
    std::erase_if(record_.findings, [](const auto& each) { return is_covered_by_remedy(each.id); });
  }

  void show_what_is_left(bool has_winners) {
    if (!has_winners && was_traced_twice_) return;
    auto left = search_->runs_as_left();
    if (!left && !has_winners && !executor_.stop_requested()) {
      if (run_seconds_ <= seconds_left()) left = trace_once(budget_.ends());
      if (!left || status_of(left->series) != status::ok)
        return record_.notes.push_back(only_first_run_traced());
    }
    if (!left || !left->series.samples.back().ok()) return;
    set_findings(after_first_run(of_last_run(*left)));
    record_.series.push_back({.condition = left->series.condition,
                              .trial = trial_kind::attribution,
                              .samples = {left->series.samples.back()}});
  }

  Executor& executor_;
  ProgramDoctorRequest request_;
  Budget budget_{request_.budget, executor_.now()};
  Trial untouched_;  // Never sampled.
  bool was_traced_twice_ = false;
  double first_cost_ = 0;
  std::vector<Series> first_processes_;
  std::optional<double> first_seconds_;
  double run_seconds_ = 0;  // What one run costs, with its preparation.
  Notes blind_spots_;
  Record record_;
  ProgramRemedies remedies_;
  std::optional<RemedySearch> search_;
};

}  // namespace

Record run_program_doctor(Executor& executor, ProgramDoctorRequest request) {
  return ProgramDoctorRun(executor, std::move(request)).run();
}

}  // namespace gpulife
