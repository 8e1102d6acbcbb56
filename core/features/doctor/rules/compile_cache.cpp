#include <fmt/core.h>

#include <algorithm>

#include "features/doctor/rules/doctor_rules.hpp"
#include "findings/driver_cache.hpp"
#include "findings/node_tuning.hpp"
#include "findings/vendor.hpp"
#include "linux/file_systems.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// A platform's cache facts, and its trial of a private cache if there was one.
struct CacheState {
  const Series* overview = nullptr;
  const WhatIf* trial = nullptr;

  std::string operator[](const char* name) const { return fact(overview->facts, name); }
  bool helped() const { return trial != nullptr && trial->helps(); }
  // Not dropped, since a real program may compile what the tiny kernel need not.
  const char* severity_of_fault() const {
    return trial != nullptr && trial->proves_no_gain() ? severity::info : severity::warning;
  }
};

// Among the platforms in use that meet the test, the one that a private cache helps most, or else
// the slowest.
template <class Test>
std::optional<CacheState> worst_cache(const Evidence& evidence, const Test& is_affected) {
  std::optional<CacheState> worst;
  const auto gain = [](const CacheState& state) {
    return std::pair(state.helped() ? state.trial->gain() : 0,
                     median_of(*state.overview, Column::total).value_or(0));
  };
  for (const auto& series : evidence.record().series) {
    if (series.trial != trial_kind::overview) continue;
    CacheState state{&series};
    for (const auto* trial : evidence.what_ifs(trial_kind::private_cache)) {
      if (same_platform(*trial->series, series)) state.trial = trial;
    }
    if (is_affected(state) && (!worst || gain(state) > gain(*worst))) worst = state;
  }
  return worst;
}

// Drivers compile kernels of their own too, in steps other than the build. The profile shows where,
// and that time stays suspect even if the trial gained nothing.
FindingDrafts tested_by_cache(const Evidence& evidence, const CacheState& cache,
                              FindingDraft found) {
  found.steps = {Step::build};
  if (found.severity == std::string_view(severity::warning)) found.steps.push_back(Step::context);
  found = tested_by(cache.trial, found).at(0);
  const auto is_compiler = [](const TimeSink& sink) {
    return std::ranges::any_of(
        vendors(), [&](const Vendor& vendor) { return sink.is_in_any(vendor.compilers); });
  };
  for (const auto& step : evidence.attribution_of(*cache.overview)) {
    double compiling = 0;
    for (const auto& sink : step.sinks) compiling += is_compiler(sink) ? sink.seconds : 0;
    if (!is_costly(node_tuning::step_in_compiler, compiling, step.seconds)) continue;
    found.evidence.push_back(fmt::format("{}'s {} takes {}, {} of it in the compiler.",
                                         backend_title(cache.overview->backend), name_of(step.step),
                                         format_duration(step.seconds),
                                         format_percent(compiling / step.seconds)));
    if (!found.confirmed) found.steps.push_back(step.step);
  }
  return {found};
}

FindingDrafts cache_disabled(const Evidence& evidence) {
  const auto cache = worst_cache(evidence, [](const CacheState& state) {
    return !state[fact_key::cache_disabled_by].empty();
  });
  if (!cache) return {};
  const auto setting = (*cache)[fact_key::cache_disabled_by];
  return tested_by_cache(
      evidence, *cache,
      {.severity = cache->severity_of_fault(),
       .summary = "The compile cache is turned off, so every start compiles again.",
       .evidence = {setting + " is set."},
       .fix = cache_switch_fix(cache->overview->facts)});
}

// Also where nothing is visibly wrong, but a second process builds no faster than a first.
FindingDrafts cache_unusable(const Evidence& evidence) {
  const auto cache = worst_cache(evidence, [](const CacheState& state) {
    const auto* build =
        state.helped() ? judgement_of(state.trial->judgements, Column::compilation) : nullptr;
    const bool not_kept =
        build != nullptr && build->verdict == Verdict::faster &&
        node_tuning::uncached_build.is_exceeded(build->new_seconds, build->old_seconds) &&
        !is_network_file_system(state[fact_key::cache_file_system]);
    return state[fact_key::cache_disabled_by].empty() &&
           (not_kept || !state[fact_key::cache_problem].empty());
  });
  if (!cache) return {};
  const auto problem = (*cache)[fact_key::cache_problem];
  const auto& limit_variable = maker_of(*cache->overview).cache_limit_variable;
  const auto limit = evidence.variable(limit_variable);
  return tested_by_cache(
      evidence, *cache,
      {.severity = cache->severity_of_fault(),
       .summary = "The compile cache does not keep what is built, so every start compiles again.",
       .evidence = {problem.empty()
                        ? ""
                        : fmt::format("{}: {}.", (*cache)[fact_key::cache_directory], problem),
                    limit ? limit_variable + " is " + *limit + "." : ""},
       .fix = limit && problem.empty() ? Fix{"Lift that limit.", {unset_command(limit_variable)}}
                                       : local_cache_fix(cache->overview->facts)});
}

// Most clusters have network homes, so without a proven loss this is only worth knowing.
FindingDrafts cache_on_network(const Evidence& evidence) {
  const auto cache = worst_cache(evidence, [](const CacheState& state) {
    return is_network_file_system(state[fact_key::cache_file_system]) &&
           state[fact_key::cache_disabled_by].empty() && state[fact_key::cache_problem].empty();
  });
  if (!cache) return {};
  const bool costly = cache->helped() && cache->trial->gains(node_tuning::costly_network_cache);
  return tested_by_cache(
      evidence, *cache,
      {.severity = costly ? severity::warning : severity::info,
       .summary =
           "The compile cache is on a network file system, where many processes can queue for it.",
       .evidence = {fmt::format("{} is on {}.", (*cache)[fact_key::cache_directory],
                                (*cache)[fact_key::cache_file_system])},
       .fix = local_cache_fix(cache->overview->facts)});
}

// The cached samples hide such a fault until the program or the driver changes.
FindingDrafts first_build_fails(const Evidence& evidence) {
  FindingDraft found{
      .severity = severity::critical,
      .confirmed = true,
      .summary = "Only programs that are already in the compile cache can run.",
      .fix = {"The driver's compiler fails. Check that all the driver's libraries are "
              "there, and of one release. This repeats the test:",
              {"gpulife run --cache cold"}}};
  for (const auto& series : evidence.record().series) {
    if (series.first_build.stopped != stop_reason::failure) continue;
    if (const auto* failed = first_build_failure(series)) {
      found.evidence.push_back(
          fmt::format("{}: in a first build, {}.", series_name(series), failure_text(*failed)));
    }
  }
  return if_evident(found);
}

}  // namespace

Rules compile_cache_rules() {
  return {{"cache-disabled", scope::doctor, cache_disabled},
          {"cache-unusable", scope::doctor, cache_unusable},
          {"cache-on-network", scope::doctor, cache_on_network},
          {"first-build-fails", scope::doctor, first_build_fails}};
}

}  // namespace gpulife
