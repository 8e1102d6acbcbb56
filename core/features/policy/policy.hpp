#pragma once

#include <set>
#include <string>
#include <vector>

#include "record/record.hpp"
#include "support/text.hpp"

// What a site expects of its nodes, as read from the file that --policy names. docs/cluster.md
// describes that file.
namespace gpulife {

// What a rule of a policy is about.
enum class RuleSubject { gpus, driver, fact, time_limit, threshold, age, finding };

// One setting of a policy. A list of findings gives one of these for each id.
struct PolicyRule {
  RuleSubject subject = RuleSubject::gpus;
  std::string name;    // Of the fact, column, step or finding; otherwise empty.
  double amount = 0;   // A count, seconds, or a threshold as a fraction.
  Strings allowed;     // Drivers, or a fact's values.
  bool mutes = false;  // Otherwise its finding fails the node.
  std::string text;    // As in the file: max.setup = "2s".
  std::string file;    // Without its directory.
  int line = 0;

  // A value is allowed by itself, by its first numbers as in "580", or by a start such as "5.14*".
  bool allows(const std::string& value) const;
  // "policy.toml:7"
  std::string place() const;
  // "policy.toml:7: gpus = 8"
  std::string cited() const { return place() + ": " + text; }
};

// The rules that hold for one node, in the order of the file. They point into the Policy.
using PolicyRules = std::vector<const PolicyRule*>;

// Null if there is no such rule.
const PolicyRule* find_rule(const PolicyRules& rules, RuleSubject subject,
                            std::string_view name = {});

// Turns the record's findings that the rules mute into notes. A critical one is never muted.
void mute_findings(Record& record, const PolicyRules& rules);

// Whether a GPU's name has these whole words: "A100" is in "A100-SXM4", but "A10" is not.
bool is_of_model(const std::string& device_name, const std::string& model);

// Rules for the nodes with some names and GPU models. What is left empty chooses all.
struct PolicyGroup {
  Strings models;
  std::set<std::string> nodes;
  std::vector<PolicyRule> rules;
  int line = 0;

  bool applies_to(const std::string& node, const std::string& device_name) const;
};

// A whole policy file. `check`, `show` and `diff` hold nodes to it.
struct Policy {
  std::string file;                 // Without its directory.
  std::vector<PolicyGroup> groups;  // The first has the rules that stand outside any group.

  // A later group's rule takes the place of an earlier one about the same thing.
  PolicyRules rules_for(const std::string& node, const std::string& device_name) const;
  // For a flag that takes the place of these rules.
  void remove_rules(RuleSubject subject, std::string_view name = {});
};

}  // namespace gpulife
