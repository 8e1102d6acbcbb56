#include "findings/rule.hpp"

#include "support/shell.hpp"

namespace gpulife {

FindingDrafts if_evident(FindingDraft found) {
  std::erase(found.evidence, "");
  return found.evidence.empty() ? FindingDrafts() : FindingDrafts{std::move(found)};
}

FindingDrafts tested_by(const WhatIf* what_if, FindingDraft found) {
  if (what_if == nullptr) return {found};
  found.evidence.push_back(what_if->outcome_text());
  found.confirmed = what_if->helps();
  if (found.confirmed) found.seconds_lost = what_if->gain();
  if (found.confirmed || what_if->proves_no_gain()) found.steps.clear();
  return {found};
}

FindingDrafts shown_by(const Faults& faults, FindingDraft found) {
  if (faults.empty()) return {};
  Strings texts;
  for (const auto& fault : faults) add_once(texts, fault.text() + ".");
  found.evidence.insert(found.evidence.begin(), texts.begin(), texts.end());
  found.severity = severity::critical;
  found.confirmed = true;
  return {found};
}

std::string export_command(const std::string& variable, const std::string& value) {
  return "export " + shell_word(variable) + "=" + shell_word(value);
}

// Some drivers turn the cache off if its directory is missing. It holds code that gets run, so it
// must allow that, and must not be one that another user made first.
Strings private_cache_commands(std::string_view parent, const std::string& name,
                               const std::string& variable) {
  return {fmt::format(R"sh(d="{}/{}-$(id -u)")sh", parent, name),
          fmt::format(R"(mkdir -m 700 -p "$d" && [ -O "$d" ] && cp /bin/true "$d" && "$d/true" && )"
                      R"(export {}="$d")",
                      variable)};
}

// A shell cannot unset a name such as "A;B", but `env` can start a new shell without it.
std::string unset_command(const std::string& variable) {
  return is_shell_name(variable) ? "unset " + variable
                                 : "env -u " + shell_word(variable) + R"( "${SHELL:-sh}")";
}

}  // namespace gpulife
