#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "features/trace/builds.hpp"
#include "features/trace/rules/trace_rules.hpp"
#include "findings/driver_cache.hpp"
#include "findings/library_builds.hpp"
#include "findings/trace_tuning.hpp"
#include "findings/traced.hpp"
#include "findings/vendor.hpp"
#include "support/units.hpp"

// Rules on the kernels that a traced program builds. The advice fits whoever asked for them.
namespace gpulife {
namespace {

// Without the repeats, which no cache and no binary would be the answer to.
double seconds_building_once(const Series& process) {
  return seconds_loading(process) + seconds_compiling_in(process) -
         traced_metric(process, metric_key::repeated_build_time);
}

double seconds_building_once(const Sample& run) {
  Series alone{.samples = {run}};
  alone.samples[0].warmup = false;
  return seconds_building_once(alone);
}

double last_seconds_building(const Series& process) {
  const auto runs = runs_to_show(process);
  return runs.empty() ? 0 : seconds_building_once(*runs.back());
}

// Nothing if there is only one run. A warm-up counts as one.
std::optional<double> first_seconds_building(const Series& process) {
  const auto runs = runs_to_show(process);
  if (runs.empty() || runs.back() == process.samples.data()) return std::nullopt;
  return seconds_building_once(runs.size() > 1 ? *runs.front() : process.samples.front());
}

// The first run should have filled the cache, and so made the last one much quicker.
bool was_saved_by_cache(const Series& process) {
  return last_seconds_building(process) <
         trace_tuning::share_built_again * first_seconds_building(process).value_or(0);
}

// The first of several runs may have filled a cache, so it says nothing of the usual start.
Series later_runs(Series process) {
  const auto runs = runs_to_show(process);
  if (runs.size() > 1 && runs.front() == process.samples.data())
    process.samples.erase(process.samples.begin());
  return process;
}

bool compiles_at_every_start(const Series& process) {
  const auto builds = builds_over_runs(process);
  // A cache may save the first run's other builds, and yet not these.
  if (builds.changed_seconds() >= trace_tuning::noticeable_seconds ||
      is_costly(trace_tuning::slow_jit, builds.same.seconds,
                traced_seconds(later_runs(process), Column::total).value_or(0)))
    return true;
  return first_seconds_building(process) && !was_saved_by_cache(process) &&
         last_seconds_building(process) >= trace_tuning::noticeable_seconds;
}

bool has_costly_builds(const Series& process, const Margin& margin) {
  const double whole = traced_seconds(process, Column::total).value_or(0);
  return (traced_metric(process, "compiles") > 0 || seconds_compiling_in(process) > 0) &&
         traced_metric(process, metric_key::eager_loading) == 0 &&
         is_costly(margin, seconds_building_once(process), whole);
}

// The library that asked for most of them: empty for the program itself, and nothing if unknown.
std::optional<std::string> main_asker(const Series& process) {
  std::map<std::string, double> by_library;
  for (const auto& requests : build_requests(process)) {
    if (requests.inside.empty()) by_library[requests.library] += requests.seconds;
  }
  const auto most =
      std::ranges::max_element(by_library, {}, [](const auto& entry) { return entry.second; });
  if (most == by_library.end() || only_passes_calls_on(most->first)) return std::nullopt;
  return most->first;
}

std::string requests_text(const BuildRequests& requests, const std::string& what) {
  const auto place = place_text(requests.lines);
  return fmt::format("{}{}.", what, place.empty() ? "" : ", at " + place);
}

std::string asker_title(const BuildRequests& requests) {
  return requests.library.empty() ? "The program's own code" : requests.library;
}

void add_askers(FindingDraft& found, const Series& process) {
  constexpr int most_named = 3;
  const double least =
      std::max(trace_tuning::worth_telling_seconds,
               trace_tuning::least_share_of_builds * last_seconds_building(process));
  const char* when = runs_to_show(process).size() > 1 ? "in the last run" : "of that";
  int named = 0;
  for (const auto& requests : build_requests(process)) {
    if (requests.seconds < least || ++named > most_named) break;
    const auto time = fmt::format("{} {}", format_duration(requests.seconds), when);
    found.evidence.push_back(requests_text(
        requests,
        requests.inside.empty()
            ? fmt::format("{} asked for {}", asker_title(requests), time)
            : fmt::format("The driver compiled inside {} for {}", requests.inside, time)));
  }
  for (const auto& sentence : builds_over_runs(process).sentences())
    found.evidence.push_back(sentence);
}

// No cache can help a build that is never the same.
std::optional<Fix> fix_for_changing_builds(const Series& process) {
  const auto builds = builds_over_runs(process);
  if (2 * builds.changed_seconds() <= last_seconds_building(process)) return std::nullopt;
  const auto asker = main_asker(process).value_or("");
  const bool is_source = builds.other_source.seconds > builds.other_options.seconds;
  const auto what = is_source                ? "the source"
                    : builds.options.empty() ? "the options"
                                             : spoken_list(builds.options);
  return Fix{fmt::format(
      "Keep {} the same in every run, or no cache can help. {}", what,
      asker.empty() ? "Give a value that changes to the kernel as an argument."
                    : fmt::format("Look for what your program gives to {} that changes.", asker))};
}

std::string binaries_advice(const std::optional<std::string>& asker) {
  if (!asker) return "If the kernels are your own, ship binaries for this device's architecture.";
  if (asker->empty()) return "Ship binaries for this device's architecture.";
  return fmt::format(
      "The kernels come through {}. Look there for a setting that keeps them, or for a build of it "
      "that has binaries for this device's architecture.",
      *asker);
}

Fix slow_builds_fix(const Series& process, bool at_every_start) {
  if (auto fix = fix_for_changing_builds(process)) return *fix;
  const auto asker = main_asker(process);
  if (auto fix = fix_for_builds_by(asker.value_or(""))) return *fix;
  if (!at_every_start && was_saved_by_cache(process))
    return {
        "The last run was much quicker, as with a working cache. A new node or container "
        "compiles again, unless it has that cache. " +
        binaries_advice(asker)};
  Fix fix{binaries_advice(asker)};
  fix.sentence += at_every_start ? " The doctor can say whether the compile cache works."
                                 : " If a second run is no quicker, the doctor can say whether the "
                                   "compile cache works.";
  const auto& limit = maker_of(process).cache_limit_variable;
  if (at_every_start && !was_saved_by_cache(process) && !limit.empty())
    fix.sentence +=
        fmt::format(" If it does, it may be too small for this program: raise {}.", limit);
  return fix;
}

// A cache that is off or unwritable is the first thing to mend, whoever asked for the builds.
void blame_faulty_cache(FindingDraft& found, const Series& process) {
  const auto& facts = process.facts;
  if (!has_cache_fault(facts) || fix_for_changing_builds(process)) return;
  const auto off = fact(facts, fact_key::cache_disabled_by);
  const auto problem = fact(facts, fact_key::cache_problem);
  found.summary = off.empty() ? "The driver cannot write its compile cache."
                              : off + " turns the driver's compile cache off.";
  found.fix = problem.empty() ? cache_switch_fix(facts) : local_cache_fix(facts);
  if (problem.empty()) return;
  found.evidence.insert(found.evidence.begin(),
                        fmt::format("{}: {}.", fact(facts, fact_key::cache_directory), problem));
  if (!off.empty()) found.fix.commands.push_back(cache_switch_fix(facts).commands.at(0));
}

// `is_usual` is false if only the first of several runs was slow.
void add_building_time(FindingDraft& found, const Series& process, bool is_usual) {
  const double usual = seconds_building_once(later_runs(process));
  const double first = first_seconds_building(process).value_or(usual);
  auto text = fmt::format("used a compiler, and spent {} on building and loading",
                          format_duration(is_usual ? usual : first));
  if (!is_usual) {
    text += fmt::format(" in the first run, and {} in a later one", format_duration(usual));
  } else if (was_saved_by_cache(process)) {
    text += fmt::format(" in a later run, and {} in the first", format_duration(first));
  }
  add_process(found, process, text, is_usual ? usual : first);
}

FindingDrafts jit_slow(const Evidence& evidence) {
  FindingDraft found{.severity = severity::warning};
  for (const auto& process : evidence.record().series) {
    if (!has_slow_builds(process)) continue;
    const bool is_usual = has_costly_builds(later_runs(process), trace_tuning::slow_jit);
    const bool is_first = found.evidence.empty();
    const bool again = compiles_at_every_start(process);
    add_building_time(found, process, is_usual || again);
    // A job's ranks mostly do the same, so one speaks for all.
    if (!is_first && (found.confirmed || !again)) continue;
    add_askers(found, process);
    found.confirmed = again;
    found.summary = again ? "The program compiles its kernels again at every start."
                          : "The program compiles its kernels as it runs.";
    found.fix = slow_builds_fix(process, again);
    blame_faulty_cache(found, process);
  }
  return if_evident(found);
}

FindingDrafts repeated_build(const Evidence& evidence) {
  FindingDraft found{
      .confirmed = true,
      .summary = "The same program is built again and again for the same device, within one run.",
      .fix = {"Build it once, and keep the program, its binaries or the module."}};
  for (const auto& process : evidence.record().series) {
    const double repeats = traced_metric(process, metric_key::repeated_builds);
    const double seconds = traced_metric(process, metric_key::repeated_build_time);
    if (repeats < trace_tuning::least_repeated_builds ||
        seconds < trace_tuning::worth_telling_seconds)
      continue;
    add_process(found, process, fmt::format("repeated a build {} times", repeats), seconds);
    const auto all = build_requests(process);
    const auto most = std::ranges::max_element(all, {}, &BuildRequests::repeated_seconds);
    if (found.evidence.size() > 1 || most == all.end() || most->repeats == 0) continue;
    const auto& builds = last_builds(process);
    const auto& worst = *std::ranges::max_element(builds, {}, &KernelBuild::repeated_seconds);
    found.evidence.push_back(
        requests_text(*most, fmt::format("{} repeated {}{}", asker_title(*most), worst.call,
                                         worst.name.empty() ? "" : " for " + worst.name)));
    if (!most->library.empty() && !only_passes_calls_on(most->library))
      found.fix = {
          fmt::format("Keep the object that {} builds it for, and use that again. If you "
                      "already do, report this to its makers.",
                      most->library)};
  }
  if (found.seconds_lost >= trace_tuning::costly_repeats_seconds)
    found.severity = severity::warning;
  return if_evident(found);
}

// For what is too short for jit-slow, and yet is much of the job.
FindingDrafts builds_dominate(const Evidence& evidence) {
  if (!jit_slow(evidence).empty() || !repeated_build(evidence).empty()) return {};
  FindingDraft found{.confirmed = true,
                     .summary = "Building and loading kernels is a large share of this short job."};
  for (const auto& process : evidence.record().series) {
    const auto usual = later_runs(process);
    const double whole = traced_seconds(usual, Column::total).value_or(0);
    if (whole <= 0 || !has_dominant_builds(process)) continue;
    const double seconds = seconds_building_once(usual);
    add_process(
        found, process,
        fmt::format("spent {} of its {} on that", format_duration(seconds), format_duration(whole)),
        seconds);
    if (found.evidence.size() > 1) continue;
    add_askers(found, process);
    const bool is_own = main_asker(process) == "";
    found.fix = fix_for_changing_builds(process).value_or(
        Fix{is_own ? "Do more work in each run, build only the kernels that it needs, or save "
                     "their binaries and load those."
                   : "Do more work in each run."});
    blame_faulty_cache(found, process);
  }
  return if_evident(found);
}

}  // namespace

bool has_slow_builds(const Series& process) {
  return has_costly_builds(later_runs(process), trace_tuning::slow_jit) ||
         has_costly_builds(process, trace_tuning::slow_jit);
}

bool has_dominant_builds(const Series& process) {
  return has_costly_builds(later_runs(process), trace_tuning::dominant_builds);
}

Rules traced_build_rules() {
  return {{"jit-slow", scope::trace, jit_slow},
          {"repeated-build", scope::trace, repeated_build},
          {"builds-dominate", scope::trace, builds_dominate}};
}

}  // namespace gpulife
