#include "findings/diagnosis.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/clean_start/merging.hpp"
#include "findings/vendor.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

FindingDrafts apply_rule(const Rule& rule, const Evidence& evidence) {
  const auto& kind = evidence.record().kind;
  unsigned own = kind == record_kind::trace ? scope::trace : scope::doctor;
  if (kind == record_kind::probe) own = scope::probe;
  if (evidence.is_check()) own = scope::check;
  return (rule.scope & own) != 0 ? rule.apply(evidence) : FindingDrafts();
}

// A draft, with its rule and the seconds by which it is ranked.
struct RankedDraft {
  const Rule* rule;
  FindingDraft found;
  double seconds = 0;

  bool is_symptom() const { return (rule->scope & scope::symptom) != 0; }
};

// A suspect that would slow the same steps is the better lead, so it gets the symptom's rank.
void put_suspects_before(RankedDraft& symptom, std::vector<RankedDraft>& all) {
  Strings ids;
  for (auto& suspect : all) {
    const auto& steps = suspect.found.steps;
    if (suspect.is_symptom() ||
        std::ranges::find_first_of(steps, symptom.found.steps) == steps.end())
      continue;
    suspect.found.severity = symptom.found.severity;
    suspect.seconds = std::max(suspect.seconds, symptom.seconds);
    ids.emplace_back(suspect.rule->id);
  }
  if (ids.empty()) return;
  symptom.found.evidence.push_back(
      fmt::format("This may be the cost of {}, above.", spoken_list(ids, "or")));
  auto& fix = symptom.found.fix.sentence;
  fix =
      "Try the fix above first. If that does not help: " + lower(fix.substr(0, 1)) + fix.substr(1);
}

}  // namespace

Rules joined_rules(std::initializer_list<Rules> lists) {
  Rules all;
  for (const auto& list : lists) {
    for (const auto& rule : list) {
      if (std::ranges::count(all, rule) == 0) all.push_back(rule);
    }
  }
  return all;
}

const Rules& shared_rules() {
  static const Rules all = [] {
    Rules of_vendors;
    for (const auto& vendor : vendors()) of_vendors = joined_rules({of_vendors, vendor.rules});
    return joined_rules({of_vendors, driver_chain_rules(), failure_rules()});
  }();
  return all;
}

bool cause_is_known(const Evidence& evidence) {
  return std::ranges::any_of(shared_rules(), [&](const Rule& rule) {
    const auto found =
        (rule.scope & scope::cause) != 0 ? apply_rule(rule, evidence) : FindingDrafts();
    return !found.empty() && found[0].severity == std::string_view(severity::critical);
  });
}

Finding make_finding(const Rule& rule, FindingDraft draft) {
  std::erase(draft.evidence, "");
  const auto& fix = draft.fix;
  return {.id = rule.id,
          .severity = draft.severity,
          .confirmed = draft.confirmed,
          .summary = draft.summary,
          .evidence = draft.evidence,
          .seconds_lost = draft.seconds_lost,
          .fix = trim(fix.sentence),
          .commands = fix.commands,
          .needs_root = fix.needs_root,
          .cost = fix.cost};
}

std::vector<Finding> diagnose(const Evidence& evidence, const Rules& rules) {
  const auto& record = evidence.record();
  std::vector<RankedDraft> all;
  const auto apply_rules = [&](const Evidence& some) {
    RuledDrafts drafts;
    for (const auto& rule : rules) {
      for (auto& found : apply_rule(rule, some)) drafts.push_back({&rule, std::move(found)});
    }
    return drafts;
  };
  // A check keeps the registry's order, so that its line does not change with the times.
  for (const auto& [rule, found] : record.kind == record_kind::doctor
                                       ? with_clean_starts(evidence, rules, apply_rules)
                                       : apply_rules(evidence))
    all.push_back({rule, found, evidence.is_check() ? 0 : found.seconds_lost.value_or(0)});
  for (auto& each : all) {
    auto& fix = each.found.fix;
    if (fix.needs_root && !fix.also_in_container && record.node.facts.contains("container"))
      fix.sentence += " This is a container, so that is for the host's administrator.";
    if (each.is_symptom()) put_suspects_before(each, all);
  }
  sort_descending_by(all, [](const RankedDraft& each) {
    const std::string_view level = each.found.severity;
    return std::tuple(level == severity::critical, level == severity::warning, each.seconds,
                      !each.is_symptom());
  });
  std::vector<Finding> findings;
  findings.reserve(all.size());
  for (const auto& each : all) findings.push_back(make_finding(*each.rule, each.found));
  return findings;
}

}  // namespace gpulife
