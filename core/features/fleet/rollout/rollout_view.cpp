#include "features/fleet/rollout/rollout_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/diff/public.hpp"
#include "features/fleet/fleet_text.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "features/fleet/rollout/rollout_export.hpp"
#include "features/fleet/rollout/rollout_text.hpp"
#include "report/screen.hpp"
#include "support/host_ranges.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

constexpr std::size_t letters_in_cell = 60;

Table fact_change_table(const Rollout& rollout) {
  auto table = table_of("", {"What differs", "Old", "New", "Nodes"}, {});
  for (const auto& [difference, nodes] : rollout.facts) {
    table.rows.push_back({.cells = {{short_fact_title(difference.key)},
                                    {old_text(difference)},
                                    {new_text(difference)},
                                    {host_ranges(nodes, letters_in_cell)}}});
  }
  return table;
}

Strings failure_change_lines(const Rollout& rollout) {
  std::map<std::pair<Answer, std::string>, Strings, std::greater<>> by_reason;
  for (const auto& change : rollout.nodes) {
    if (change.failure_change != FailureChange::works)
      by_reason[{change.answer, reason_for(change)}].push_back(change.node);
  }
  Strings lines;
  for (const auto& [failure_change, nodes] : by_reason)
    lines.push_back(node_list(nodes) + ": " + failure_change.second);
  return lines;
}

Table node_change_table(const Rollout& rollout) {
  auto table = table_of("", {"Nodes", "Most in"}, {"Old", "New", "Ratio"}, {"Verdict", "Series"});
  auto changes = rollout.changes();
  // In a large fleet many nodes stray within the noise, and would bury those that changed.
  constexpr std::size_t most_inconclusive_rows = 8;
  if (rollout.nodes_with(Answer::inconclusive).size() > most_inconclusive_rows)
    std::erase_if(changes, [](const Change* change) { return !change->judgement.changed(); });
  for (auto& set : sets_of_like(changes, changed_alike)) {
    Strings nodes;
    for (const auto* change : set) nodes.push_back(change->node());
    sort_by(set, [](const Change* change) { return change->judgement.ratio; });
    const auto& middle = *set[set.size() / 2];
    auto cells = change_cells(middle.judgement);
    cells[0].text = trim(cells[0].text);
    cells.erase(cells.end() - 2);  // The interval would make the table too wide.
    cells.insert(cells.begin(), {host_ranges(nodes, letters_in_cell)});
    cells.push_back({kind_heading(*middle.kind)});
    table.rows.push_back({.cells = std::move(cells)});
  }
  return table;
}

// With many groups, only what is not the same has a row, beside Total.
Document across_view(const Rollout& rollout, const Layout& layout) {
  auto table = change_table(side_names(rollout.criteria));
  List same{"The same in every step"};
  const bool in_short = !layout.steps && rollout.groups.size() > 2;
  for (std::size_t i = 0; i < std::min(rollout.groups.size(), layout.most_rows); ++i) {
    const auto& group = rollout.groups[i];
    const auto heading =
        kind_heading(group.kind()) + ", " + across_text(rollout, group.match.new_runs);
    if (in_short && group.answer() == Answer::same) {
      same.add({heading});
      continue;
    }
    for (const auto& judgement : group.judgements) {
      const bool is_step = std::holds_alternative<Step>(judgement.measure);
      if (is_step && !layout.steps && !judgement.changed()) continue;
      if (!in_short || judgement.verdict != Verdict::same ||
          judgement.measure == Measure(Column::total))
        table.rows.push_back({heading, change_cells(judgement)});
    }
  }
  return {table, same};
}

// Each changed node's time against what it was: the further from the diagonal, the more it moved.
Plot change_plot(const Rollout& rollout) {
  constexpr std::size_t most_named = 12;
  Plot plot{.title = "Each changed node, in the step that changed most",
            .x = {"Old", Scale::seconds, true},
            .y = {"New", Scale::seconds, true},
            .curves = {{.label = "no change"},
                       {.label = "worse", .joined = false, .alarming = true},
                       {.label = "better", .joined = false}}};
  std::vector<double> times;
  for (const auto* change : rollout.changes()) {
    const auto& judgement = change->judgement;
    if (!judgement.changed() || !judgement.has_ratio()) continue;
    auto& points = plot.curves[judgement.verdict == Verdict::slower ? 1 : 2].points;
    points.push_back({judgement.old_seconds, judgement.new_seconds,
                      points.size() < most_named ? change->node() : ""});
    times.insert(times.end(), {judgement.old_seconds, judgement.new_seconds});
  }
  if (!times.empty()) {
    const auto [least, most] = std::ranges::minmax(times);
    plot.curves[0].points = {{least, least}, {most, most}};
  }
  std::erase_if(plot.curves, [](const Curve& curve) { return curve.points.empty(); });
  return plot;
}

// A row for each group, with its largest change, or else with Total.
Table short_across_table(const Rollout& rollout) {
  auto table = table_of("", {"Across nodes", "Time"}, {"Old", "New"}, {"Verdict"});
  std::vector<const SeriesComparison*> groups;
  groups.reserve(rollout.groups.size());
  for (const auto& group : rollout.groups) groups.push_back(&group);
  sort_descending_by(groups, &SeriesComparison::answer);
  for (const auto* group : groups) {
    const auto* shown = judgement_of(group->judgements, Column::total);
    for (const Verdict verdict : {Verdict::inconclusive, Verdict::faster, Verdict::slower}) {
      if (const auto* largest = largest_change(group->judgements, verdict)) shown = largest;
    }
    if (shown == nullptr) continue;
    const auto& runs = group->match.new_runs;
    table.rows.push_back(
        {.cells = {
             {fmt::format("{}: {}{}", kind_heading(group->kind()), counted(runs.size(), "node"),
                          rollout.node(runs[0]->node()).kept_driver ? ", same driver" : "")},
             {title_of(shown->measure)},
             {format_duration(shown->old_seconds)},
             {format_duration(shown->new_seconds)},
             {std::string(name_of(shown->verdict)), "", tone_of(shown->verdict)}}});
  }
  return table;
}

Strings side_lines(const Rollout& rollout) {
  Strings lines;
  for (const auto& [side, contents] :
       {std::pair("Old: ", &rollout.old_contents), std::pair("New: ", &rollout.new_contents)}) {
    if (const auto text = contents_text(*contents); !text.empty()) lines.push_back(side + text);
  }
  return lines;
}

void add_all_changes(Document& document, const Rollout& rollout, const Layout& layout) {
  add_bounded_list(document, "Failures and gaps", failure_change_lines(rollout), layout.most_rows);
  add_bounded_table(document, fact_change_table(rollout), layout.most_rows);
  if (auto plot = change_plot(rollout); !plot.curves.empty())
    document.emplace_back(std::move(plot));
  add_bounded_table(document, node_change_table(rollout), layout.most_rows);
  append(document, across_view(rollout, layout));
  document.emplace_back(Paragraph{
      "Each node is compared with itself. A row of several nodes has the times and series of the "
      "middle one. Across nodes, a time is the median and a ratio "
      "is the mean of the nodes' own, so a few nodes can move the ratio alone.",
      Tone::faint});
  if (rollout.groups.size() > layout.most_rows)
    document.emplace_back(Paragraph{"--format csv has the series that are left out here."});
}

// "Changed: driver 550.1 to 560.2 on 20 nodes; ..."
std::string facts_line(const Rollout& rollout) {
  constexpr std::size_t most_told = 2;
  if (rollout.facts.empty()) return "Nothing else that is recorded differs between the two.";
  Strings texts;
  for (const auto& [difference, nodes] : rollout.facts) {
    texts.push_back(fmt::format("{} {} to {} on {}", short_fact_title(difference.key),
                                old_text(difference), new_text(difference),
                                counted(nodes.size(), "node")));
  }
  return "Changed: " + join(with_rest_counted(texts, most_told, "other fact"), "; ");
}

// With one model, the headline has said the same.
Strings model_lines(const Rollout& rollout, const Layout& layout) {
  Strings lines;
  if (rollout.models.size() < 2 && !(layout.in_full() && !rollout.kept_driver().empty()))
    return lines;
  for (const auto& model : rollout.models)
    lines.push_back(layout.in_full() ? model_sentence(rollout, model) : model_answer(model));
  return layout.in_full() ? lines : Strings{join(lines, " ")};
}

Document rollout_view(const Rollout& rollout, const Layout& layout, const Compliance* compliance) {
  auto document = answer_with_policy(rollout_headline(rollout), compliance, layout);
  if (rollout.answer() == Answer::regression && rollout.nodes_with(Answer::regression).empty()) {
    document.emplace_back(
        Paragraph{"The nodes are slower as a group. Run 'gpulife doctor' on one of them."});
  }
  const bool all = layout.in_full();
  List rest{"The rollout"};
  rest.add(model_lines(rollout, layout)).add(rollout_states(rollout, layout));
  rest.add(side_lines(rollout));
  if (!all || rollout.facts.empty()) rest.add({facts_line(rollout)});
  document.emplace_back(std::move(rest));
  if (all) {
    add_all_changes(document, rollout, layout);
  } else {
    add_bounded_table(document, short_across_table(rollout), most_rows_on_screen / 2);
  }
  auto method = rollout_notes(rollout);
  method.push_back(rule_text(rollout.criteria, format_duration(rollout.criteria.min_delta)));
  if (!all) method.push_back(steps_hint("all the evidence"));
  document.emplace_back(Paragraph{join(method, " "), Tone::faint});
  add_damage_list(document, rollout.damage, layout.most_rows);
  lead_with_troubles(document, with_breaches(rollout_troubles(rollout), compliance),
                     rollout.nodes.size(), layout);
  return document;
}

}  // namespace

Report rollout_report(const Rollout& rollout, const Layout& layout, const Compliance* compliance) {
  return {.document = [=, &rollout] { return rollout_view(rollout, layout, compliance); },
          .rows = [&] { return rollout_rows(rollout); },
          .json = [&] { return rollout_json(rollout); },
          .answer =
              [&] {
                auto list = trouble_list(rollout_troubles(rollout), rollout.nodes.size(), {});
                return Document{rollout_headline(rollout), list.add(rollout_notes(rollout))};
              },
          .parts_with_answer = {Part::document, Part::json}};
}

}  // namespace gpulife
