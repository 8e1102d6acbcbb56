#include "features/trace/tracing.hpp"

#include "compare/program_trials.hpp"
#include "features/trace/job_tuning.hpp"
#include "features/trace/rules/trace_rules.hpp"
#include "findings/driver_cache.hpp"
#include "measure/survey.hpp"
#include "record/facts/vendor_names.hpp"

namespace gpulife {
namespace {

// Only a plug-in knows where its driver keeps a cache, and what turns that off. Asking starts the
// driver once more, so it is done only where compiling has cost enough to get advice.
void add_cache_faults(Executor& executor, std::vector<Series>& processes) {
  Strings backends;
  for (const auto& process : processes) {
    if (!has_slow_builds(process) && !has_dominant_builds(process)) continue;
    for (const auto& name : split_list(process.backend, '+')) {
      if (executor.installation.backends.contains(name)) add_once(backends, name);
    }
  }
  if (backends.empty()) return;
  const auto survey =
      survey_backends(executor, {backends, {}, job_tuning::seconds_to_ask_about_cache});
  for (auto& process : processes) {
    Series listed{.backend = process.backend, .platform = process.platform};
    for (const auto& backend : survey) add_listed_facts(backend.inventory, listed);
    if (!has_cache_fault(listed.facts)) continue;
    for (const char* key : {fact_key::cache_disabled_by, fact_key::cache_problem,
                            fact_key::cache_directory, fact_key::cache_variable}) {
      if (listed.facts.contains(key)) process.facts[key] = listed.facts.at(key);
    }
  }
}

}  // namespace

void add_listed_facts(const Backend& backend, Series& process) {
  const bool is_single = api_named(backend.name).single_platform;
  for (const auto& platform : backend.platforms) {
    if (!process.backend.starts_with(backend.name) ||
        (!is_single && platform.name != process.platform))
      continue;
    process.facts.insert(platform.facts.begin(), platform.facts.end());
    process.facts.insert(backend.facts.begin(), backend.facts.end());
    for (auto& device : process.devices) {
      const auto index = static_cast<std::size_t>(device.index);
      if ((is_single || platform.devices.size() == 1) && index < platform.devices.size() &&
          platform.devices[index].name == device.name)
        device = platform.devices[index];
    }
  }
}

Record trace_program(Executor& executor, const TraceRequest& request) {
  auto record = executor.new_record(record_kind::trace);
  record.settings = settings_of(RunOptions{request.until});
  record.settings[setting_key::command] = command_text(request.command);
  Trials trials{{.invocation = {.program = {.command = request.command,
                                            .until = request.until,
                                            .only_run = request.runs == 1,
                                            .wants_timeline = request.wants_timeline},
                                .timeout = request.timeout,
                                .profiled = true},
                 .warms_up = false}};
  run_experiment(trials, executor, FixedRuns(request.runs));
  record.series = std::move(trials[0].processes);
  record.notes = std::move(trials[0].notes);
  record.interrupted = executor.stop_requested();
  if (!record.interrupted && status_of(trials[0].series) == status::ok)
    add_cache_faults(executor, record.series);
  record.findings = diagnose(Evidence(record), trace_rules());
  return record;
}

}  // namespace gpulife
