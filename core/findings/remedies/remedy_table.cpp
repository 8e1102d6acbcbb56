#include "findings/remedies/remedy_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/vendor.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// A program often leaves the release of its contexts to its exit.
double seconds_in_part(const ActsOn& part, const ProgramSubject& subject) {
  const auto has = [&](Step step) { return std::ranges::count(part.steps, step) > 0; };
  double seconds = subject.seconds_in(part.account_kinds);
  for (const Step step : all_steps) {
    if (has(step) || (step == Step::exit && has(Step::release)))
      seconds += seconds_of(subject.run, step).value_or(0);
  }
  return seconds;
}

std::string open_condition(const Safety& safety, const ProgramSubject& subject) {
  if (safety.only_if == nullptr) return {};
  if (safety.doubt == nullptr) return safety.only_if;
  const auto doubt = safety.doubt(subject);
  return doubt.empty() ? "" : fmt::format("{} ({})", safety.only_if, doubt);
}

// Of a remedy that several processes suggest, the one with the most at stake is kept.
void add_suggestion(ProgramRemedy remedy, ProgramRemedies& all) {
  const auto known = std::ranges::find(all, remedy.key(), &ProgramRemedy::key);
  if (known == all.end()) {
    all.push_back(std::move(remedy));
  } else if (remedy.seconds_at_stake > known->seconds_at_stake) {
    *known = std::move(remedy);
  }
}

void add_suggestions(const RemedyKind& row, ProgramSubject subject, ProgramRemedies& all) {
  subject.part_seconds = seconds_in_part(row.acts_on, subject);
  for (auto& remedy : row.for_program(subject)) {
    remedy.id = row.id;
    remedy.part = PartOfStart(row.acts_on, subject.program.trace);
    remedy.part_seconds = remedy.part.seconds(subject.program.trace.series[0].samples.back());
    if (remedy.only_if.empty()) remedy.only_if = open_condition(row.safety, subject);
    for (const auto& change : remedy.environment) {
      if (subject.program.environment.contains(change.first))
        add_once(remedy.replaced, change.first);
    }
    add_suggestion(std::move(remedy), all);
  }
}

}  // namespace

const RemedyKinds& remedy_table() {
  static const auto table = [] {
    auto rows = general_remedies();
    for (const auto& vendor : vendors())
      rows.insert(rows.end(), vendor.remedies.begin(), vendor.remedies.end());
    return rows;
  }();
  return table;
}

NodeRemedies suggest_remedies(NodeSubject subject) {
  NodeRemedies all;
  for (const auto& row : remedy_table()) {
    if (row.for_node == nullptr) continue;
    subject.part_seconds = 0;
    for (const Step step : row.acts_on.steps)
      subject.part_seconds += median_of(subject.overview, step).value_or(0);
    for (auto& remedy : row.for_node(subject)) all.push_back(std::move(remedy));
  }
  return all;
}

ProgramRemedies suggest_remedies(const ProgramEvidence& evidence) {
  auto rows = remedy_table();
  sort_by(rows, &RemedyKind::order);
  ProgramRemedies all;
  for (const auto& row : rows) {
    for (const auto& process : evidence.trace.series) {
      if (row.for_program != nullptr && !process.samples.empty())
        add_suggestions(row, {evidence, process, process.samples.back()}, all);
    }
  }
  sort_by(all, [](const auto& remedy) { return !remedy.only_if.empty(); });
  return all;
}

bool is_covered_by_remedy(std::string_view finding_id) {
  return std::ranges::count(remedy_table(), finding_id, &RemedyKind::finding) > 0;
}

EnvironmentChanges without(const Strings& variables) {
  EnvironmentChanges changes;
  for (const auto& name : variables) changes[name] = std::nullopt;
  return changes;
}

ProgramRemedy narrowed_to(ProgramRemedy group, const Strings& variables) {
  group.title = "without " + spoken_list(variables);
  group.variant = join(variables, " ");
  group.evidence =
      fmt::format("You have set {}, which the driver may read.", spoken_list(variables));
  group.environment = without(variables);
  return group;
}

std::string unseen_work(const ProgramSubject& subject) {
  const auto& program = subject.program;
  if (!program.ran_to_exit) return "these runs stopped at --until";
  return program.has_unseen_calls ? "not all of this program could be traced" : "";
}

// Compilers lock and replace their files, which is slow over a network and has crashed Triton.
ProgramRemedy cache_remedy(const ProgramSubject& subject, const std::string& owner,
                           const std::string& variable, double seconds) {
  const bool is_local = subject.program.home == HomeDirectory::local;
  return {.title = fmt::format("a private cache for {}", owner),
          .variant = variable,
          .seconds_at_stake = seconds,
          .environment = {{variable, std::string(own_directory)}},
          .directory = replace_all(lower(variable), "_", "-"),
          .place = is_local ? DirectoryPlace::home : DirectoryPlace::node,
          .cost = is_local ? "Disk space in your home directory."
                           : "Disk space on each node. Each node compiles once for itself.",
          .is_cache = true};
}

void only_switch_on(ProgramRemedy& remedy, const std::string& owner) {
  remedy.title = fmt::format("the cache of {} turned on", owner);
  remedy.variant += " on";
  remedy.place = DirectoryPlace::nowhere;
  remedy.cost = "Disk space where the cache is.";
}

}  // namespace gpulife
