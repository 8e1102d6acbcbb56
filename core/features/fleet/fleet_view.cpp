#include "features/fleet/fleet_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "features/fleet/fleet_export.hpp"
#include "features/fleet/fleet_text.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "report/cells.hpp"
#include "support/host_ranges.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// A row for each node, from the series in which it differs most.
Table outlier_table(const Fleet& fleet, const OddNodes& odd, std::vector<Outlier> Group::*which,
                    const std::string& heading) {
  std::vector<const Outlier*> outliers;
  for (const auto& group : fleet.groups) {
    for (const auto& outlier : group.*which) outliers.push_back(&outlier);
  }
  sort_descending_by(outliers, &Outlier::difference);
  auto table = table_of("", {heading, "Most in"}, {"Time", "Typical", "Ratio"}, {"Series"});
  std::set<std::string> waiting(odd.nodes.begin(), odd.nodes.end());
  for (const auto* outlier : outliers) {
    if (waiting.erase(outlier->node()) == 0) continue;
    table.rows.push_back(
        {.cells = {
             {outlier->node()},
             {title_of(outlier->judgement.measure)},
             {format_duration(outlier->judgement.new_seconds)},
             {format_duration(outlier->judgement.old_seconds)},
             {outlier->judgement.old_seconds > 0 ? format_factor(outlier->judgement.ratio) : "-",
              "", outlier->judgement.ratio > 1 ? Tone::bad : Tone::plain},
             {kind_heading(*outlier->runs[0]->kind)}}});
  }
  return table;
}

Strings failure_lines(const Fleet& fleet) {
  std::map<std::string, Strings> by_failure;
  for (const auto& name : fleet.failed.nodes)
    by_failure[failure_text(*fleet.nodes.at(name).failed)].push_back(name);
  std::vector<std::pair<std::string, Strings>> ordered(by_failure.begin(), by_failure.end());
  sort_descending_by(ordered, [](const auto& entry) { return entry.second.size(); });
  Strings lines;
  for (const auto& [failure, nodes] : ordered) lines.push_back(node_list(nodes) + ": " + failure);
  return lines;
}

Strings explanations(const Fleet& fleet) {
  auto lines = difference_sentences(fleet.slow, "slow");
  const auto by_device = slow_device_sentences(fleet);
  for (const auto& [node, sentence] : by_device) lines.push_back(sentence);
  auto unexplained = fleet.slow.nodes;
  std::erase_if(unexplained, [&](const std::string& node) {
    return by_device.contains(node) || !distinguishing_facts_of(fleet.slow, node).empty();
  });
  if (!unexplained.empty()) {
    lines.push_back(
        fmt::format("Nothing that is recorded sets {} apart. Run 'gpulife doctor' there.",
                    node_list(unexplained)));
  }
  for (auto& line : difference_sentences(fleet.failed, "failed")) lines.push_back(std::move(line));
  for (auto& line : difference_sentences(fleet.fast, "fast")) lines.push_back(std::move(line));
  return lines;
}

Cell typical_cell(const Group& group, const Measure& measure) {
  const auto found = group.typical.find(measure);
  if (found == group.typical.end()) return time_cell({});
  const double spread = (found->second.upper_quartile - found->second.lower_quartile) / 2;
  return time_cell(found->second.seconds, group.members.size() >= fewest_nodes_for_spread
                                              ? std::optional(spread)
                                              : std::nullopt);
}

Table typical_table(const Fleet& fleet, const std::vector<Measure>& measures) {
  constexpr std::size_t most_letters = 24;
  auto table = table_of("Like nodes", {""}, titles_of(measures, {"Nodes"}));
  for (const auto& group : fleet.groups) {
    const auto names = nodes_of(group.members);
    auto& row = table.rows.emplace_back(
        Row{.group = kind_heading(*group.kind) + ": " + host_ranges(names, most_letters),
            .cells = {{"typical"}, {std::to_string(names.size())}}});
    for (const auto& measure : measures) row.cells.push_back(typical_cell(group, measure));
  }
  return table;
}

Document fleet_view(const Fleet& fleet, const Layout& layout) {
  Document document{fleet_headline(fleet)};
  const auto add_table = [&](Table table) {
    add_bounded_table(document, std::move(table), layout.most_rows);
  };
  add_bounded_list(document, "", state_lines(fleet_states(fleet)), layout.most_rows);
  document.emplace_back(List{}.add(contents_lines(fleet.contents)));
  add_bounded_list(document, "What sets them apart from their peers", explanations(fleet),
                   layout.most_rows);
  add_table(outlier_table(fleet, fleet.slow, &Group::slow, "Slow node"));
  add_table(outlier_table(fleet, fleet.fast, &Group::fast, "Fast node"));
  add_bounded_list(document, "Failures", failure_lines(fleet), layout.most_rows);
  append(document, fleet_charts(fleet));
  add_table(typical_table(fleet, table_columns()));
  if (layout.steps) {
    auto steps = all_measures();
    std::erase_if(steps, [](const Measure& each) { return std::holds_alternative<Column>(each); });
    add_table(typical_table(fleet, steps));
  }
  if (fleet.has_peers()) {
    document.emplace_back(
        Paragraph{fmt::format("Typical is the median of the like nodes. A node is slow if it takes "
                              "over {} times as long, over {} more, and noise cannot explain it.",
                              outlier_margin.ratio, format_duration(outlier_margin.seconds)),
                  Tone::faint});
  }
  add_bounded_list(document, "", fleet_notes(fleet), layout.most_rows);
  add_damage_list(document, fleet.damage, layout.most_rows);
  return document;
}

}  // namespace

Document fleet_answer(const Fleet& fleet) {
  return {List{fleet_headline(fleet).text}
              .add(state_lines(fleet_states(fleet)))
              .add(contents_lines(fleet.contents))};
}

Report fleet_report(const Fleet& fleet, RecordSpan records, const Layout& layout) {
  const auto document = [=, &fleet] {
    auto blocks = fleet_view(fleet, {layout.most_rows, layout.steps && records.empty()});
    if (records.empty()) return blocks;
    // A table's machines are only assumed to be alike, so a page's title claims less.
    if (std::ranges::any_of(records, &Record::is_table))
      blocks.insert(blocks.begin(),
                    on_page_only(lifecycle_headline({records.begin(), records.end()})));
    blocks.emplace_back(Paragraph{"Every node", Tone::strong});
    append(blocks, lifecycle_section(records, layout.steps));
    append(blocks, findings_by_record(records));
    return blocks;
  };
  return {.document = document,
          .rows = [&] { return fleet_rows(fleet); },
          .published_rows = [&] { return published_rows({}, summary_rows(fleet)); },
          .json = [&] { return fleet_json(fleet); },
          .metrics = [&] { return lifecycle_metrics({}, summary_rows(fleet), findings_of(fleet)); },
          .answer = [&] { return fleet_answer(fleet); },
          .parts_with_answer = {Part::document, Part::rows, Part::json, Part::metrics},
          .notes = [=] { return lifecycle_notes(records); }};
}

}  // namespace gpulife
