#include "experiments/doctor/what_ifs.hpp"

#include <algorithm>

#include "diagnose/evidence.hpp"
#include "diagnose/vendors/vendor.hpp"

namespace gpulife {
namespace {

// A repeated build that is quicker than this has come from a cache.
constexpr double suspicious_build = 0.008;

// Adds the what-ifs that one platform calls for. Each public function considers one kind.
class Chooser {
 public:
  Chooser(const WorkingPlatform& subject, const Node& node, const Workload& workload,
          std::vector<WhatIfPlan>& plans)
      : subject_(subject), node_(node), workload_(workload), plans_(plans) {}

  void suspect_cache() {
    const auto has = [&](const char* name) { return subject_.overview.facts.contains(name); };
    if (has(fact_key::cache_disabled_by) || has(fact_key::cache_problem) ||
        seconds({Step::build}) >= suspicious_build) {
      add(trial_kind::private_cache, [](Condition& condition) { condition.cache = "private"; });
    }
  }

  void suspect_for_vendors() { add_suggested(false); }
  void try_for_vendors() { add_suggested(true); }

  void suspect_layers() {
    if (!subject_.first_on_its_gpus ||
        seconds({Step::spawn, Step::load, Step::discovery, Step::context, Step::buffer,
                 Step::release, Step::exit}) < worth_a_trial)
      return;
    for (const auto& layer : layers_before(node_, subject_.overview)) {
      if (!layer.bypass.empty())
        add(layer.trial, [&](Condition& condition) { condition.environment = layer.bypass; });
    }
  }

  void suspect_persistence() {
    if (device_fact(subject_.overview, fact_key::persistence) == "off") hold_open();
  }

  // Each alone where they are few, so that the finding can name the one.
  void suspect_variables() {
    const auto names = tuning_variables();
    const std::size_t group = names.size() <= 3 ? 1 : names.size();
    for (std::size_t first = 0; first < names.size(); first += group) {
      add(trial_kind::without_variables, [&](Condition& condition) {
        for (std::size_t i = first; i < first + group; ++i)
          condition.environment[names[i]] = std::nullopt;
      });
    }
  }

  void suspect_one_gpu() {
    const auto worst = most_unequal_twins(subject_.devices_alone);
    if (!worst) return;
    auto hidden = workload_;
    hidden.condition.hide = true;
    plans_.push_back(
        {doctor_trial(subject_.target, worst->slow, hidden, trial_kind::baseline),
         doctor_trial(subject_.target, worst->twin, hidden, trial_kind::healthy_peer)});
  }

  void suspect_visible_gpus() {
    const auto& platform = *subject_.target.platform;
    if (subject_.first_on_its_gpus && platform.devices.size() > 1 &&
        !platform.visibility_variable.empty() &&
        seconds({Step::discovery, Step::context, Step::release, Step::exit}) >= worth_a_trial) {
      add(trial_kind::one_visible, [](Condition& condition) { condition.hide = true; });
    }
  }

  void try_holding_open() {
    if (device_fact(subject_.overview, fact_key::persistence) != "off" &&
        seconds({Step::discovery, Step::exit}) >= 2 * worth_a_trial)
      hold_open();
  }

  void try_processes() {
    if (can_share_gpu() &&
        seconds({Step::discovery, Step::context, Step::release}) >= 2 * worth_a_trial) {
      add(
          trial_kind::processes, [](Condition& condition) { condition.processes = 4; }, 3);
    }
  }

 private:
  template <class Change>
  void add(TrialKind kind, const Change& change, double relative_cost = 1) {
    auto changed = workload_;
    change(changed.condition);
    plans_.push_back({doctor_trial(subject_.target, 0, workload_, trial_kind::baseline),
                      doctor_trial(subject_.target, 0, changed, kind), relative_cost});
  }

  void hold_open() {
    if (can_share_gpu())
      add(
          trial_kind::held_open, [](Condition& condition) { condition.held_open = true; }, 2);
  }

  // Extra contexts would be refused in exclusive mode, and could take memory from someone's job.
  bool can_share_gpu() const {
    const auto mode = device_fact(subject_.overview, fact_key::compute_mode);
    return subject_.first_on_its_gpus && !runs_on_cpu(subject_.overview) &&
           !had_other_process(subject_.overview) && (mode.empty() || mode == "default");
  }

  // The variables that may change this platform's speed, except those with a trial of their own.
  Strings tuning_variables() const {
    const auto& abilities = subject_.target.backend->abilities;
    const auto& overview = subject_.overview;
    Strings names;
    for (const auto& [name, value] : node_.environment) {
      const auto& reader = reader_of_variable(name);
      // An API with a single platform is one driver, which reads its own variables and no others.
      const bool is_read = reader.single_platform ? subject_.first_on_its_gpus &&
                                                        maker_of(overview).folder == reader.folder
                                                  : !api_named(overview.backend).single_platform;
      if (is_read && role_of_variable(name) == VariableRole::tunes &&
          !contains(abilities.cache_paths, name) && !contains(abilities.cache_switches, name))
        names.push_back(name);
    }
    return names;
  }

  void add_suggested(bool gains) {
    const auto& target = subject_.target;
    for (const auto& vendor : vendors()) {
      if (vendor.suggest_trials == nullptr) continue;
      for (const auto& trial :
           vendor.suggest_trials({subject_.overview, target.backend->inventory, *target.platform,
                                  node_, subject_.first_on_its_gpus})) {
        if (trial.is_gain != gains) continue;
        add(trial.kind, [&](Condition& condition) {
          condition.environment = trial.environment;
          condition.alone = trial.alone;
        });
      }
    }
  }

  double seconds(std::initializer_list<Step> steps) const {
    return median_sum(subject_.overview, steps);
  }

  const WorkingPlatform& subject_;
  const Node& node_;
  const Workload& workload_;
  std::vector<WhatIfPlan>& plans_;
};

Trial listing_trial(const SurveyedBackend& backend, const EnvironmentChanges& changes,
                    TrialKind kind, double timeout) {
  return {.series = {.backend = backend.inventory.name,
                     .condition = {.workload = "discovery", .environment = changes},
                     .trial = kind},
          .launch = {.job = {.task = task::survey, .plugin = backend.plugin},
                     .environment = changes,
                     .timeout = timeout}};
}

}  // namespace

Trial doctor_trial(Target target, std::size_t device, Workload workload, TrialKind kind) {
  target.devices = {Device(target.devices.at(device))};
  workload.condition.hide |=
      target.platform->devices.size() == 1;  // There is nothing to leave visible.
  auto trial = make_trial(target, workload);
  trial.series.trial = kind;
  const auto& variable = target.platform->visibility_variable;
  if (trial.series.hiding == hiding::unknown) {
    trial.series.facts[fact_key::visible_alone_by] =
        variable + "=" + target.devices[0].visibility_token;
  }
  return trial;
}

std::vector<WhatIfPlan> retries_without_layers(const Record& record, const Survey& survey,
                                               const std::vector<Target>& targets,
                                               const Workload& workload) {
  std::vector<WhatIfPlan> plans;
  for (const auto& backend : survey) {
    const auto& name = backend.inventory.name;
    const auto own = [&](const Series& series) { return series.backend == name; };
    const auto failed = std::ranges::find_if(record.series, [&](const Series& series) {
      return own(series) && !series.samples.empty() && is_broken(series.samples.back());
    });
    const bool some_work = std::ranges::any_of(record.series, [&](const Series& series) {
      return own(series) && counted_samples(series) > 0;
    });
    if (failed == record.series.end() || some_work) continue;
    const auto target = std::ranges::find(targets, &backend, &Target::backend);
    const auto trial_with = [&](const EnvironmentChanges& changes, TrialKind kind) {
      auto changed = workload;
      changed.condition.environment = changes;
      auto trial = target == targets.end() ? listing_trial(backend, changes, kind, workload.timeout)
                                           : doctor_trial(*target, 0, changed, kind);
      trial.warms_up = false;
      return trial;
    };
    for (const auto& layer : layers_before(record.node, *failed)) {
      if (!layer.bypass.empty())
        plans.push_back(
            {trial_with({}, trial_kind::baseline), trial_with(layer.bypass, layer.trial)});
    }
  }
  return plans;
}

std::vector<WhatIfPlan> choose_what_ifs(const std::vector<WorkingPlatform>& working_platforms,
                                        const Node& node, const Workload& workload) {
  std::vector<WhatIfPlan> plans;
  for (const auto consider :
       {&Chooser::suspect_cache, &Chooser::suspect_for_vendors, &Chooser::suspect_layers,
        &Chooser::suspect_persistence, &Chooser::suspect_one_gpu, &Chooser::suspect_visible_gpus,
        &Chooser::suspect_variables, &Chooser::try_holding_open, &Chooser::try_for_vendors,
        &Chooser::try_processes}) {
    for (const auto& subject : working_platforms) {
      Chooser chooser(subject, node, workload, plans);
      (chooser.*consider)();
    }
  }
  return plans;
}

}  // namespace gpulife
