#include "features/fleet/fleet_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/fleet/fleet_export.hpp"
#include "features/fleet/fleet_text.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "report/cells.hpp"
#include "report/screen.hpp"
#include "support/host_ranges.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

Table outlier_table(const Fleet& fleet, TroubleKind kind, const std::string& heading) {
  auto table = table_of("", {heading, "Most in"}, {"Time", "Typical", "Ratio"}, {"Series"});
  for (const auto* outlier : worst_outliers(fleet, kind)) {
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

// A row for each group, without the columns that take only microseconds in all of them.
Table short_typical_table(const Fleet& fleet) {
  auto columns = table_columns();
  std::erase_if(columns, [&](const Measure& column) {
    return std::ranges::none_of(fleet.groups, [&](const Group& group) {
      const auto found = group.typical.find(column);
      return found != group.typical.end() && found->second.seconds >= least_seconds_for_column;
    });
  });
  auto table = table_of("", {"Typical times"}, titles_of(columns, {"Nodes"}));
  for (const auto& group : fleet.groups) {
    auto& row = table.rows.emplace_back(
        Row{.cells = {{kind_heading(*group.kind)}, {std::to_string(group.members.size())}}});
    for (const auto& column : columns) row.cells.push_back({typical_cell(group, column).text});
  }
  return table;
}

void add_all_evidence(Document& document, const Fleet& fleet, const Layout& layout) {
  const auto add_table = [&](Table table) {
    add_bounded_table(document, std::move(table), layout.most_rows);
  };
  add_bounded_list(document, "Failures", failure_lines(fleet), layout.most_rows);
  add_bounded_list(document, "What sets them apart from their peers", explanations(fleet),
                   layout.most_rows);
  add_table(outlier_table(fleet, TroubleKind::slow, "Slow node"));
  add_table(outlier_table(fleet, TroubleKind::fast, "Fast node"));
  append(document, fleet_charts(fleet));
  add_table(typical_table(fleet, table_columns()));
}

// With `is_alone`, no table of every node follows.
Document fleet_view(const Fleet& fleet, const Layout& layout, const Compliance* compliance,
                    bool is_alone) {
  auto document = answer_with_policy(fleet_headline(fleet), compliance, layout);
  if (layout.in_full()) {
    add_all_evidence(document, fleet, layout);
  } else if (is_alone) {
    add_bounded_table(document, short_typical_table(fleet), most_rows_on_screen);
  }
  if (layout.steps && is_alone) {
    auto steps = all_measures();
    std::erase_if(steps, [](const Measure& each) { return std::holds_alternative<Column>(each); });
    add_bounded_table(document, typical_table(fleet, steps), layout.most_rows);
  }
  auto notes = contents_list(fleet.contents, layout);
  auto more = fleet_notes(fleet);
  if (more.size() > layout.most_rows) {
    const auto rest = more.size() - layout.most_rows;
    more.resize(layout.most_rows);
    more.push_back(fmt::format("--summary --format json has {}.", counted(rest, "more note")));
  }
  document.emplace_back(notes.add(more));
  if (fleet.has_peers()) {
    document.emplace_back(Paragraph{
        fmt::format("Peers have the same GPUs. A slow node takes over {} times their median and "
                    "{} more, beyond the noise.{}",
                    outlier_margin.ratio, format_duration(outlier_margin.seconds),
                    layout.in_full() ? "" : " " + steps_hint("all the evidence")),
        Tone::faint});
  }
  add_damage_list(document, fleet.damage, layout.most_rows);
  lead_with_troubles(document, with_breaches(fleet_troubles(fleet), compliance), fleet.nodes.size(),
                     layout);
  return document;
}

}  // namespace

Document fleet_answer(const Fleet& fleet) {
  auto list = trouble_list(fleet_troubles(fleet), fleet.nodes.size(), {});
  list.title = fleet_headline(fleet).text;
  return {list.add(contents_lines(fleet.contents))};
}

Report fleet_report(const Fleet& fleet, RecordSpan records, const Layout& layout,
                    const Compliance* compliance) {
  const auto document = [=, &fleet] {
    auto blocks = fleet_view(fleet, layout, compliance, records.empty());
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
