#include "measure/plan.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "measure/device_facts.hpp"
#include "measure/node/environment.hpp"
#include "measure/source_headers.hpp"
#include "record/facts/partitions.hpp"
#include "record/note_kind.hpp"
#include "record/streams/text_encoding.hpp"
#include "record/text/series_text.hpp"
#include "support/error.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

const NoteKind counts_left_out{"counts-left-out",
                               "{} has only {}, so larger counts were left out there.",
                               {Privacy::harmless, Privacy::harmless}};
const NoteKind build_options_ignored{
    "build-options-ignored",
    "{} takes no --build-options for this program, so it got none.",
    {Privacy::harmless}};
const NoteKind context_ignored{"context-ignored",
                               "--context {} does not apply to {}.",
                               {Privacy::harmless, Privacy::harmless}};
const NoteKind cold_cache_ignored{
    "cold-cache-ignored",
    "gpulife cannot give {} a private cache, so its row may show cached builds.",
    {Privacy::harmless},
    NoteKind::Coverage::gap};
const NoteKind skipped_after_hang{
    "skipped-after-hang",
    "Skipped after a hang, since each further one would cost a whole --timeout: {}.",
    {Privacy::message},
    NoteKind::Coverage::gap};

// A flag that does not apply to a backend must not label its rows.
Condition applicable_condition(const SurveyedBackend& backend, const Workload& workload) {
  const auto& abilities = backend.abilities;
  auto condition = workload.condition;
  const auto& modes = abilities.context_modes;
  if (!contains(modes, condition.context) || modes.front() == condition.context) {
    condition.context.clear();
  }
  const auto kind = workload.source_kind.empty() ? "built-in" : workload.source_kind;
  if (!contains(abilities.option_kinds, kind)) condition.build_options.clear();
  return condition;
}

std::uint32_t namesakes_before(const Backend& backend, const Platform& platform) {
  return static_cast<std::uint32_t>(
      std::ranges::count_if(backend.platforms, [&](const Platform& other) {
        return other.index < platform.index && other.name == platform.name &&
               other.alone == platform.alone;
      }));
}

// The tokens name devices that the user can already see, so this only ever narrows the view.
void hide_unused_devices(const Target& target, Trial& trial) {
  const auto& platform = *target.platform;
  Strings tokens;
  for (const auto& device : target.devices) tokens.push_back(device.visibility_token);
  if (target.devices.size() == platform.devices.size()) {
    trial.series.hiding = hiding::not_needed;
  } else if (!trial.series.condition.hide) {
    trial.series.hiding = hiding::off;
  } else if (platform.visibility_variable.empty() || contains(tokens, "")) {
    trial.series.hiding = hiding::unsupported;
  } else {
    trial.series.hiding = hiding::unknown;
    trial.invocation.environment[platform.visibility_variable] = join(tokens, ",");
    trial.invocation.job.devices_before_hiding =
        static_cast<std::uint32_t>(platform.devices.size());
  }
}

// A source file is for the backends that can build it; the others are not asked.
Survey able_backends(Survey survey, const Selection& selection, const Workload& workload) {
  if (workload.source_kind.empty()) return survey;
  Strings offers;
  const auto is_unable = [&](const SurveyedBackend& backend) {
    const auto& kinds = backend.abilities.source_kinds;
    if (kinds.empty()) return selection.backends.empty();
    offers.push_back(fmt::format("{} builds {}", backend.inventory.name, spoken_list(kinds)));
    return !contains(kinds, workload.source_kind);
  };
  std::erase_if(survey, is_unable);
  if (survey.empty()) {
    throw InputError(fmt::format("no chosen backend builds {}: {}. Change --source or --backend.",
                                 workload.condition.source, join(offers, "; ")));
  }
  return survey;
}

void require_enough_devices(const Targets& targets, const DeviceCounts& counts) {
  std::size_t most = 0;
  for (const auto& target : targets.usable)
    most = std::max(most, split_by_process(target)[0].devices.size());
  // A broken driver may be the one that has them; its row then tells the story.
  if (most == 0 || !targets.failed.empty() || counts.largest() <= static_cast<int>(most)) return;
  const bool split = std::ranges::any_of(
      targets.usable, [&](const Target& target) { return target.devices.size() > most; });
  throw InputError(fmt::format(
      "--gpus asks for {} devices, but only {} can be used here{}. Use --gpus {}, or --gpus all.",
      counts.largest(), most, split ? " by one process" : "",
      most == 1 ? "1" : fmt::format("1-{}", most)));
}

void add_counts(const Target& target, const DeviceCounts& counts, const Workload& workload,
                Plan& plan) {
  const auto together = split_by_process(target)[0];
  const auto available = static_cast<int>(together.devices.size());
  if (counts.largest() > available) {
    plan.notes.push_back(
        counts_left_out(target.platform->name, counted(together.devices.size(), "device")));
  }
  const auto group = static_cast<int>(plan.trials.size()) + 1;
  for (const int count : counts.possible_with(available)) {
    auto some = together;
    some.devices.resize(static_cast<std::size_t>(count));
    if (count > 1 || !has_partitions(target.platform->devices)) {
      plan.trials.emplace_back(make_trial(some, workload)).group = group;
      continue;
    }
    for (const auto& device : target.devices) {
      some.devices = {device};
      plan.trials.emplace_back(make_trial(some, workload)).group = group;
    }
  }
}

// A driver that the plug-in does not know may keep a cache of its own, wherever it likes.
bool obeys_cache_variables(const Trial& trial) {
  return contains(trial.invocation.cache.paths, fact(trial.series.facts, fact_key::cache_variable));
}

void note_ignored_flags(const Target& target, const Workload& workload, Notes& notes) {
  const auto& wanted = workload.condition;
  const auto title = backend_title(target.backend->inventory.name);
  if (applicable_condition(*target.backend, workload).build_options != wanted.build_options) {
    add_once(notes, build_options_ignored(title));
  }
  if (!wanted.context.empty() &&
      !contains(target.backend->abilities.context_modes, wanted.context)) {
    add_once(notes, context_ignored(wanted.context, title));
  }
}

}  // namespace

void load_source(Workload& workload, const Path& path) {
  workload.source_text = decode_text(read_input(path));
  // nvcc's PTX, cut from a fat binary, can keep its terminator.
  while (workload.source_text.ends_with('\0')) workload.source_text.pop_back();
  if (trim(workload.source_text).empty() || workload.source_text.find('\0') != std::string::npos) {
    throw InputError(fmt::format("{} is empty or not text. --source takes a .cl, .ptx or .cu file.",
                                 path.string()));
  }
  workload.source_kind = lower(path.extension().string());
  if (workload.source_kind.empty()) {
    throw InputError(fmt::format(
        "the name {} does not say its language. End it in .cl, .ptx or .cu.", path.string()));
  }
  workload.source_path = std::filesystem::absolute(path).lexically_normal();
  workload.condition.source = path.filename().string();
  workload.condition.source_fingerprint = fingerprint(workload.source_text);
}

Trial make_trial(const Target& target, const Workload& workload) {
  const auto& backend = *target.backend;
  const auto& platform = *target.platform;
  auto condition = applicable_condition(backend, workload);
  if (condition.alone.empty()) condition.alone = platform.alone;
  if (has_partitions(platform.devices) && platform.devices.size() > 1 &&
      target.devices.size() == 1) {
    condition.device = target.devices[0].index;  // Partitions differ, so each has its own series.
    condition.hide |= is_only_alone(target.devices[0]);
  }
  Trial trial{
      .series = {.backend = backend.inventory.name,
                 .platform = platform.name,
                 .driver = platform.driver,
                 .gpus = static_cast<int>(target.devices.size()),
                 .devices = target.devices,
                 .condition = condition,
                 .facts = platform.facts},
      .invocation = {.job = {.plugin = backend.plugin,
                             .platform = platform.name,
                             .platform_ordinal = namesakes_before(backend.inventory, platform),
                             .source_kind = workload.source_kind,
                             .source = workload.source_text,
                             .source_path = workload.source_path,
                             .build_options = condition.build_options,
                             .context_mode = condition.context,
                             .buffer_bytes = condition.buffer_bytes},
                     .environment = backend.environment,
                     .cache = {condition.cache, backend.abilities.cache_paths,
                               backend.abilities.cache_switches},
                     .processes = condition.processes,
                     .timeout = workload.timeout,
                     .held_open = condition.held_open}};
  trial.series.facts.insert(backend.inventory.facts.begin(), backend.inventory.facts.end());
  if (!workload.source_path.empty()) {
    trial.series.facts["source_headers"] =
        fingerprint_of_headers(workload.source_path, workload.source_text, condition.build_options);
  }
  for (const auto& device : target.devices) {
    trial.invocation.job.devices.push_back(static_cast<std::uint32_t>(device.index));
    trial.invocation.job.uuids.push_back(device.uuid);
    trial.invocation.job.pci_addresses.push_back(device.pci);
  }
  auto& environment = trial.invocation.environment;
  for (const auto& [name, value] : condition.environment) environment[name] = value;
  if (!condition.alone.empty()) {
    for (const auto& [name, value] : backend.isolation.at(condition.alone))
      environment[name] = value;
  }
  hide_unused_devices(target, trial);
  return trial;
}

void add_first_build(Trial& trial) {
  if (trial.series.condition.cache == "cold") return;
  Trial cold{.series = {.backend = trial.series.backend,
                        .platform = trial.series.platform,
                        .gpus = trial.series.gpus},
             .invocation = trial.invocation,
             .activity = series_name(trial.series) + ", first build",
             .warms_up = false};  // Priming the cache does that.
  cold.invocation.cache.mode = "cold";
  cold.invocation.cache.must_be_used = true;
  if (!obeys_cache_variables(trial)) cold.series.stopped = stop_reason::no_private_cache;
  trial.first_build = {std::move(cold)};
}

Series series_of(const Trial& trial) {
  auto series = trial.series;
  for (const auto& cold : trial.first_build) {
    // What ends a whole experiment reaches only the trials in its list.
    series.first_build = {cold.finished() ? cold.series.stopped : stop_reason::interrupted,
                          cold.series.samples};
  }
  return series;
}

Survey survey_for(Executor& executor, const TableRequest& request) {
  const auto& workload = request.workload;
  return survey_backends(
      executor, {request.selection.backends, workload.condition.environment, workload.timeout});
}

void note_skipped(const Trials& trials, Notes& notes) {
  constexpr std::size_t most_named = 3;
  Strings names;
  for (const auto& trial : trials) {
    const auto& series = trial.series;
    if (series.stopped != stop_reason::skipped) continue;
    const bool one_of_many = series.gpus == 1 && series.hiding != hiding::not_needed;
    add_once(names, one_of_many
                        ? backend_title(series.backend) + " " + device_title(series.devices.at(0))
                    : fact(series.facts, fact_key::visible_alone_by).empty()
                        ? series_name(series)
                        : series.facts.at(fact_key::visible_alone_by));
  }
  if (names.empty()) return;
  if (const auto count = names.size(); count > most_named) {
    names.resize(most_named - 1);
    names.push_back(fmt::format("and {} more", count - names.size()));
  }
  add_once(notes, skipped_after_hang(join(names, "; ")));
}

void drop_skipped(Trials& trials, Notes& notes) {
  note_skipped(trials, notes);
  std::erase_if(trials, [](const Trial& trial) {
    return trial.series.stopped == stop_reason::skipped &&
           status_of(trial.series) == status::interrupted;
  });
}

namespace {

// A record has only the values of the GPU's variables. Without this, any other variable that one
// side of `ab` sets would seem to be unset on the other.
void note_inherited_variables(Record& record) {
  for (const auto& series : record.series) {
    if (series.side.empty()) continue;
    for (const auto& [name, value] : series.condition.environment) {
      if (role_of_variable(name) == VariableRole::none && environment_with({}).contains(name))
        record.node.environment.emplace(name, inherited_value);
    }
  }
}

}  // namespace

Record record_of(Executor& executor, RecordKind kind, Survey& survey, const Plan& plan,
                 double timeout) {
  auto record = executor.new_record(kind);
  record.interrupted = executor.stop_requested();
  record.notes = plan.notes;
  for (const auto& backend : survey) record.backends.push_back(backend.inventory);
  for (const auto& trial : plan.trials) record.series.push_back(series_of(trial));
  note_inherited_variables(record);
  add_device_facts(record, executor, timeout);
  for (std::size_t i = 0; i < survey.size(); ++i) survey[i].inventory = record.backends[i];
  return record;
}

Plan plan_table(const Survey& survey, const TableRequest& request) {
  if (was_interrupted(survey)) return {};
  const auto& [selection, counts, workload] = request;
  const auto able = able_backends(survey, selection, workload);
  auto targets = select_targets(able, selection);
  require_enough_devices(targets, counts);
  Plan plan{.notes = std::move(targets.notes)};
  for (const auto& target : targets.usable) {
    const auto first = plan.trials.size();
    add_counts(target, counts, workload, plan);
    if (first < plan.trials.size()) {
      add_first_build(plan.trials[first]);
      if (workload.condition.cache == "cold" && !obeys_cache_variables(plan.trials[first]))
        add_once(plan.notes, cold_cache_ignored(target.platform->name));
    }
    note_ignored_flags(target, workload, plan.notes);
  }
  for (auto& series : targets.failed) {
    series.condition = workload.condition;
    plan.trials.push_back({.series = std::move(series)});
  }
  sort_by(plan.trials, [](const Trial& trial) { return trial.series.backend; });
  return plan;
}

}  // namespace gpulife
