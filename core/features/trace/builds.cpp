#include "features/trace/builds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/trace_summary.hpp"
#include "findings/library_builds.hpp"
#include "findings/trace_tuning.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

using KernelBuilds = std::vector<KernelBuild>;

const KernelBuilds& builds_in(const Sample& run) {
  static const KernelBuilds none;
  return run.start.evidence ? run.start.evidence->builds : none;
}

// Behind a binding, the innermost Python line tells whose kernels these are.
std::string asking_library(const KernelBuild& build) {
  if (!build.library.empty() && !only_passes_calls_on(build.library)) return build.library;
  const auto& line = build.lines.innermost;
  if (line.empty()) return build.library;
  return line == build.lines.own ? "" : line.substr(0, line.find_first_of("/:"));
}

void add_to_group(BuildsOverRuns::Group& group, const KernelBuild& build) {
  group.count += static_cast<std::size_t>(std::max(1, build.calls - build.repeats));
  group.seconds += build.seconds - build.repeated_seconds;
}

// The names of the options that only one of the two has in this form.
Strings differing_options(const KernelBuild& one, const KernelBuild& other) {
  Strings names;
  for (const auto& [these, those] : {std::pair{&one, &other}, std::pair{&other, &one}}) {
    for (const auto& option : these->options) {
      if (std::ranges::count(those->options, option.fingerprint, &BuildOption::fingerprint) == 0)
        add_once(names, option.name);
    }
  }
  return names;
}

bool is_same_build(const KernelBuild& one, const KernelBuild& other) {
  return one.call == other.call && one.source == other.source &&
         std::ranges::equal(one.options, other.options, {}, &BuildOption::fingerprint,
                            &BuildOption::fingerprint);
}

// Of the earlier builds that the last run lacks, the one that this build most likely replaces.
KernelBuilds::iterator counterpart_in(KernelBuilds& earlier, const KernelBuild& build) {
  auto best = earlier.end();
  std::pair<bool, std::size_t> best_distance;
  for (auto other = earlier.begin(); other != earlier.end(); ++other) {
    const bool is_other_source = other->source != build.source;
    // Without a name, nothing says that another source is of the same kernels.
    const bool is_namesake =
        !build.name.empty() && other->name == build.name && other->library == build.library;
    if (other->call != build.call || (is_other_source && !is_namesake)) continue;
    const std::pair distance{is_other_source, differing_options(build, *other).size()};
    if (best != earlier.end() && distance >= best_distance) continue;
    best = other;
    best_distance = distance;
  }
  return best;
}

void note_changed_build(BuildsOverRuns& found, const KernelBuild& build,
                        const KernelBuild& before) {
  if (build.source != before.source) return add_to_group(found.other_source, build);
  add_to_group(found.other_options, build);
  for (const auto& name : differing_options(build, before)) {
    add_once(found.options, name);
    const auto has_id = [&](const BuildOption& each) {
      return each.name == name && each.has_process_id;
    };
    if (std::ranges::any_of(build.options, has_id)) add_once(found.options_with_process_id, name);
  }
}

}  // namespace

const KernelBuilds& last_builds(const Series& process) {
  static const Sample none;
  const auto runs = runs_to_show(process);
  return builds_in(runs.empty() ? none : *runs.back());
}

std::vector<BuildRequests> build_requests(const Series& process) {
  std::vector<BuildRequests> all;
  for (const auto& build : last_builds(process)) {
    const BuildRequests key{asking_library(build), build.lines,
                            build.is_inside_other_call() ? build.call : ""};
    auto same = std::ranges::find_if(all, [&](const BuildRequests& other) {
      return other.library == key.library && other.lines.own == key.lines.own &&
             other.inside == key.inside;
    });
    if (same == all.end()) same = all.insert(all.end(), key);
    same->calls += build.calls;
    same->seconds += build.seconds;
    same->repeats += build.repeats;
    same->repeated_seconds += build.repeated_seconds;
  }
  sort_descending_by(all, &BuildRequests::seconds);
  return all;
}

std::string place_text(const PythonLines& lines) {
  if (lines.own.empty() || lines.own == lines.innermost) return lines.innermost;
  return fmt::format("{}, through {}", lines.own, lines.innermost);
}

double seconds_compiling_in(const Series& process, const std::string& step) {
  const auto seconds_in_run = [&](const Sample& run) {
    double seconds = 0;
    for (const auto& build : builds_in(run)) {
      if (step.empty() ? build.is_inside_other_call() : build.step == step)
        seconds += build.seconds;
    }
    return seconds;
  };
  return typical(process, seconds_in_run).value_or(0);
}

std::string compiling_in_calls_text(const Series& process) {
  const double seconds = seconds_compiling_in(process);
  if (seconds < trace_tuning::worth_telling_seconds) return {};
  Strings calls;
  for (const auto* run : runs_to_show(process)) {
    for (const auto& build : builds_in(*run)) {
      if (build.is_inside_other_call()) add_once(calls, build.call);
    }
  }
  return fmt::format("The driver compiled inside {} for {}.", spoken_list(calls),
                     format_duration(seconds));
}

Strings BuildsOverRuns::sentences() const {
  Strings all;
  const auto add = [&](const Group& group, const std::string& text) {
    if (group.count == 0) return;
    all.push_back(fmt::format("{} of the last run ({}) {}.", counted(group.count, "build"),
                              format_duration(group.seconds), text));
  };
  add(same, fmt::format("had the same source and options as in the run before ({})",
                        format_duration(same_seconds_before)));
  auto difference = options.empty() ? "their order differed" : spoken_list(options) + " differed";
  if (!options_with_process_id.empty())
    difference += fmt::format(". The process id is in {}", spoken_list(options_with_process_id));
  add(other_options, "had other options than in the run before: " + difference);
  add(other_source, "had another source than in the run before");
  add(unmatched, "had no match among the costly builds of the run before");
  return all;
}

BuildsOverRuns builds_over_runs(const Series& process) {
  BuildsOverRuns found;
  const auto runs = runs_to_show(process);
  if (runs.empty() || runs.back() == process.samples.data()) return found;
  const auto& before = *std::prev(runs.back());
  if (!before.start.evidence) return found;
  auto earlier = builds_in(before);
  std::erase_if(earlier, [](const KernelBuild& build) { return build.source.empty(); });
  std::vector<const KernelBuild*> changed;
  for (const auto& build : builds_in(*runs.back())) {
    if (build.source.empty()) continue;
    const auto same = std::ranges::find_if(
        earlier, [&](const KernelBuild& other) { return is_same_build(build, other); });
    if (same == earlier.end()) {
      changed.push_back(&build);
      continue;
    }
    add_to_group(found.same, build);
    found.same_seconds_before += same->seconds - same->repeated_seconds;
    earlier.erase(same);
  }
  for (const auto* build : changed) {
    const auto other = counterpart_in(earlier, *build);
    if (other == earlier.end()) {
      add_to_group(found.unmatched, *build);
      continue;
    }
    note_changed_build(found, *build, *other);
    earlier.erase(other);
  }
  return found;
}

}  // namespace gpulife
