#include "program/requested_work.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

#include "program/build_options.hpp"
#include "program/driver_spans.hpp"
#include "support/clock.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// These keep a record small. A shorter import is too rough a figure, and not worth acting on.
constexpr std::size_t most_listed_builds = 200;
constexpr std::size_t most_listed_imports = 20;
constexpr double least_import_seconds = 0.05;

KernelBuild build_in(const trace::Memory& memory, const trace::Process& traced,
                     const trace::BuildNote& note) {
  const trace::Event event{.call = note.call};
  const auto& call = call_of(traced, event);
  // A run-time library loads the code of other libraries, and the code's owner says more.
  const auto origin = text_of(memory.subjects.at(note.subject % memory.subjects.size()).origin);
  KernelBuild build{.call = text_of(call.name),
                    .step = activity_name(call),
                    .name = subject_name(memory, note.subject),
                    .library = contains(origin, ".so") ? origin : text_of(note.caller)};
  if (note.source == 0) return build;
  build.source = private_fingerprint(std::to_string(note.source));
  const auto options = text_of(note.options);
  build.options = build_options_in(options, note.pid);
  if (options.size() + 1 >= note.options.size())
    build.options.push_back({"(other)", private_fingerprint(std::to_string(note.options_hash))});
  return build;
}

std::vector<KernelBuild> builds_of(const trace::Memory& memory, const trace::Process& traced,
                                   const WorkNotes& notes) {
  using Key = std::tuple<std::string, std::string, std::string, std::uint64_t, std::uint64_t>;
  std::map<Key, KernelBuild> like;
  const auto& all = memory.startup.builds;
  for (const auto& note :
       std::span(all.data(), std::min<std::size_t>(memory.startup.builds_claimed, all.size()))) {
    if (note.begin_ns == 0 || note.pid != traced.pid || note.begin_ns < traced.started_ns) continue;
    const auto one = build_in(memory, traced, note);
    auto& build =
        like.try_emplace({one.call, one.name, one.library, note.source, note.options_hash}, one)
            .first->second;
    const auto lines = notes.build_lines.find(note.begin_ns);
    if (lines != notes.build_lines.end() && build.lines == PythonLines())
      build.lines = lines->second;
    ++build.calls;
    build.seconds += span_seconds(note.duration_ns);
    if (!note.is_repeat) continue;
    ++build.repeats;
    build.repeated_seconds += span_seconds(note.duration_ns);
  }
  for (const auto& period : notes.compiling) {
    const KernelBuild one{period.call, period.step, period.subject, "", period.lines, "", {}, 1};
    if (!one.is_inside_other_call()) continue;
    like.try_emplace({one.call, one.name, one.lines.own, 0, 0}, one).first->second.seconds +=
        span_seconds(period.end_ns - period.begin_ns);
  }
  std::vector<KernelBuild> builds;
  builds.reserve(like.size());
  for (auto& [key, build] : like) builds.push_back(std::move(build));
  sort_descending_by(builds, &KernelBuild::seconds);
  if (builds.size() > most_listed_builds) builds.resize(most_listed_builds);
  return builds;
}

}  // namespace

void add_requested_work(StartupEvidence& evidence, const trace::Memory& memory,
                        const trace::Process* traced, const WorkNotes& notes) {
  evidence.compiling_watched = true;
  if (traced != nullptr) evidence.builds = builds_of(memory, *traced, notes);
  auto& imports = evidence.large_imports;
  for (const auto& [module, import] : notes.imports) {
    if (import.seconds >= least_import_seconds) imports.push_back(import);
  }
  sort_descending_by(imports, &LargeImport::seconds);
  if (imports.size() > most_listed_imports) imports.resize(most_listed_imports);
}

}  // namespace gpulife
