#include "features/policy/policy.hpp"

#include <algorithm>
#include <cctype>

#include "record/note_kind.hpp"
#include "support/host_ranges.hpp"

namespace gpulife {
namespace {

const NoteKind finding_muted{"finding-muted",
                             "The finding {} is muted by {}:{}.",
                             {Privacy::harmless, Privacy::path, Privacy::harmless}};

// " a100 sxm4 40gb "
std::string spaced_words(std::string_view name) {
  auto text = lower(name);
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; }, ' ');
  return " " + join(split_list(text, ' '), " ") + " ";
}

}  // namespace

bool PolicyRule::allows(const std::string& value) const {
  const auto found = lower(value);
  return std::ranges::any_of(allowed, [&](const std::string& each) {
    const auto wanted = lower(each);
    if (wanted.ends_with('*')) return found.starts_with(wanted.substr(0, wanted.size() - 1));
    return found == wanted || found.starts_with(wanted + ".");
  });
}

std::string PolicyRule::place() const { return file + ":" + std::to_string(line); }

const PolicyRule* find_rule(const PolicyRules& rules, RuleSubject subject, std::string_view name) {
  const auto found = std::ranges::find_if(rules, [&](const PolicyRule* rule) {
    return rule->subject == subject && rule->name == name;
  });
  return found == rules.end() ? nullptr : *found;
}

void mute_findings(Record& record, const PolicyRules& rules) {
  std::vector<Finding> kept;
  for (auto& finding : record.findings) {
    const auto* rule = find_rule(rules, RuleSubject::finding, finding.id);
    if (rule != nullptr && rule->mutes && finding.severity != severity::critical) {
      record.notes.push_back(finding_muted(finding.id, rule->file, std::to_string(rule->line)));
    } else {
      kept.push_back(std::move(finding));
    }
  }
  record.findings = std::move(kept);
}

bool is_of_model(const std::string& device_name, const std::string& model) {
  return contains(spaced_words(device_name), spaced_words(model));
}

bool PolicyGroup::applies_to(const std::string& node, const std::string& device_name) const {
  const auto fits = [&](const std::string& model) { return is_of_model(device_name, model); };
  return (nodes.empty() || has_host(nodes, node)) &&
         (models.empty() || std::ranges::any_of(models, fits));
}

PolicyRules Policy::rules_for(const std::string& node, const std::string& device_name) const {
  PolicyRules rules;
  for (const auto& group : groups) {
    if (!group.applies_to(node, device_name)) continue;
    for (const auto& rule : group.rules) {
      std::erase(rules, find_rule(rules, rule.subject, rule.name));
      rules.push_back(&rule);
    }
  }
  return rules;
}

void Policy::remove_rules(RuleSubject subject, std::string_view name) {
  for (auto& group : groups) {
    std::erase_if(group.rules, [&](const PolicyRule& rule) {
      return rule.subject == subject && (name.empty() || rule.name == name);
    });
  }
}

}  // namespace gpulife
