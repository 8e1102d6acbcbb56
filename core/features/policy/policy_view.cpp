#include "features/policy/policy_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/answer.hpp"
#include "report/json_rows.hpp"

namespace gpulife {
namespace {

std::string policy_headline(const Compliance& compliance) {
  const auto& file = compliance.policy->file;
  const auto all = counted(compliance.nodes.size(), "node");
  const auto breaching = compliance.breaching_nodes().size();
  const auto unproven = compliance.unproven_nodes().size();
  if (compliance.nodes.empty() && breaching == 0)
    return fmt::format("No node was checked against {}: these are records of trace or ab.", file);
  const auto open = unproven == 0 ? "" : fmt::format("; {} could not be fully checked", unproven);
  if (breaching == 0) return fmt::format("No breach of {} on {}{}.", file, all, open);
  return fmt::format("{} is breached on {} of {}{}.", file, breaching, all, open);
}

// Nodes that break one rule in the same way share a line. Each rule's first line comes before any
// rule's second, so that a list which is cut short still names every rule.
Strings breach_lines(const Compliance& compliance, bool is_certain) {
  std::map<std::pair<int, std::string>, std::map<std::string, Strings>> by_rule;
  for (const auto& breach : compliance.breaches) {
    if (breach.is_certain != is_certain) continue;
    const int line = breach.rule == nullptr ? 0 : breach.rule->line;
    by_rule[{line, compliance.cited(breach)}][breach.found].push_back(breach.node);
  }
  std::multimap<int, std::string> by_turn;
  for (const auto& [rule, by_value] : by_rule) {
    int turn = 0;
    for (const auto& [found, nodes] : by_value)
      by_turn.emplace(turn++, fmt::format("{}: {} ({})", node_list(nodes), found, rule.second));
  }
  Strings lines;
  for (const auto& entry : by_turn) lines.push_back(entry.second);
  return lines;
}

Json policy_fields(const Compliance& compliance) {
  Json fields{{"file", compliance.policy->file},
              {"summary", policy_headline(compliance)},
              {"without_group", compliance.without_group}};
  for (const char* list : {"breaches", "unchecked", "unused_group_lines"})
    fields[list] = Json::array();
  for (const auto& [node, rule, found, is_certain] : compliance.breaches) {
    fields[is_certain ? "breaches" : "unchecked"].push_back(
        {{"machine", node},
         {"found", found},
         {"rule", rule == nullptr ? Json() : Json(rule->text)},
         {"line", rule == nullptr ? Json() : Json(rule->line)}});
  }
  for (const auto* group : compliance.unused_groups)
    fields["unused_group_lines"].push_back(group->line);
  return fields;
}

MetricFamily breach_metrics(const Compliance& compliance) {
  MetricFamily family{"policy_breaches", "Rules of the policy that the node breaks."};
  for (const auto& node : compliance.nodes) family.values[with_label("", "machine", node)] = 0;
  for (const auto& breach : compliance.breaches)
    family.values[with_label("", "machine", breach.node)] += breach.is_certain ? 1 : 0;
  return family;
}

Paragraph policy_answer(const Compliance& compliance) {
  return {policy_headline(compliance),
          compliance.breaching_nodes().empty() ? Tone::strong : Tone::bad};
}

void add_unchecked(Document& document, const Compliance& compliance, const Layout& layout) {
  const auto& file = compliance.policy->file;
  auto open = breach_lines(compliance, false);
  if (!compliance.without_group.empty()) {
    open.insert(open.begin(), fmt::format("{}: no group in {} matches the name or the GPU model",
                                          node_list(compliance.without_group), file));
  }
  for (const auto* group : compliance.unused_groups) {
    open.push_back(fmt::format("{}:{}: this group matches no node. Check its {}.", file,
                               group->line,
                               group->nodes.empty() ? "model" : "nodes and its model"));
  }
  add_bounded_list(document, "Not checked", open, layout.most_rows);
}

}  // namespace

Document policy_section(const Compliance& compliance, const Layout& layout) {
  Document document{policy_answer(compliance)};
  add_bounded_list(document, "", breach_lines(compliance, true), layout.most_rows);
  add_unchecked(document, compliance, layout);
  return document;
}

Document answer_with_policy(Paragraph headline, const Compliance* compliance,
                            const Layout& layout) {
  Document document{std::move(headline)};
  if (compliance == nullptr) return document;
  const auto answer = policy_answer(*compliance);
  auto& first = std::get<Paragraph>(document[0]);
  first = {answer.text + " " + first.text, std::max(answer.tone, first.tone)};
  add_unchecked(document, *compliance, layout);
  return document;
}

Report with_policy(Report report, const Compliance& compliance, const Layout& layout,
                   bool document_has_it) {
  if (!document_has_it) {
    report.document = [&compliance, layout, own = report.document] {
      auto document = policy_section(compliance, layout);
      append(document, own());
      return document;
    };
  }
  if (report.json && report.parts_with_answer.contains(Part::json)) {
    report.json = [&compliance, own = report.json] {
      auto json = Json::parse(own());
      json["policy"] = policy_fields(compliance);
      return json_line(json);
    };
  }
  if (report.metrics) {
    report.metrics = [&compliance, own = report.metrics] {
      auto families = own();
      families.push_back(breach_metrics(compliance));
      return families;
    };
  }
  return report;
}

}  // namespace gpulife
