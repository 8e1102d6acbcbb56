#include "features/history/history_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compare/drivers.hpp"
#include "features/diff/public.hpp"
#include "features/fleet/public.hpp"
#include "features/history/history_export.hpp"
#include "features/history/trend_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/screen.hpp"

namespace gpulife {
namespace {

const Judgement* change_of_column(const std::optional<SeriesComparison>& comparison,
                                  Column column) {
  const auto* change = comparison ? judgement_of(comparison->judgements, column) : nullptr;
  return change != nullptr && change->changed() ? change : nullptr;
}

std::string signed_percent(double ratio) { return fmt::format("{:+.0f}%", 100 * (ratio - 1)); }

Cell period_cell(const Period& period, const PeriodChange& change, Column column) {
  auto cell = time_cell(typical_seconds(period.runs, column));
  if (const auto* step = change_of_column(change.step, column)) {
    cell.detail = name_of(step->verdict);
    cell.tone = tone_of(step->verdict);
  } else if (const auto* whole = change_of_column(change.since_baseline, column)) {
    cell.detail = whole->has_ratio() ? signed_percent(whole->ratio) : "";
    cell.tone = tone_of(whole->verdict);
  }
  return cell;
}

Cell period_message(const Trends& trends, const Period& period,
                    const std::optional<SeriesComparison>& step) {
  auto failures = failures_of(period.runs);
  if (!failures) failures = failures_of(period.runs, &SeriesSummary::first_build_failures);
  const bool fails = failures.lasting || (step && step->failure_change == FailureChange::now_fails);
  if (fails || !step) return {failure_text(failures), "", fails ? Tone::bad : Tone::plain};
  Strings changes;
  for (const auto& judgement : step->judgements) {
    if (judgement.changed() && std::holds_alternative<Step>(judgement.measure))
      changes.push_back(change_text(judgement));
  }
  for (const Verdict verdict : {Verdict::slower, Verdict::faster}) {
    if (const auto* largest = largest_change(step->judgements, verdict))
      add_once(changes, change_text(*largest));
  }
  // Beside times that did not change, only a new driver is worth a line.
  std::vector<DatedFact> facts;
  const auto halves = unlike_halves_text(step->match);
  bool has_new_driver = false;
  for (const auto& fact : fact_changes({step->match})) {
    const bool is_driver = is_driver_version(fact.difference.key, *period.runs[0]);
    has_new_driver |= is_driver;
    if (is_driver ? halves.empty() : !changes.empty()) facts.push_back({period.name, fact});
  }
  if (has_new_driver && !halves.empty() && trends.choice.by != PeriodKind::driver)
    changes.push_back(halves);
  if (const auto text = facts_text(trends, facts, period.name); !text.empty())
    changes.push_back(text);
  if (failures) changes.push_back(failure_text(failures));
  return {join(changes, "; ")};
}

// A driver with unlike halves that the series had all along, and that no row would name.
std::string lasting_halves(const Trends& trends, const History& history) {
  const auto latest = driver_of(history.last_run());
  const auto is_other = [&](const Period& period) {
    return is_other_driver(driver_of(period.runs), latest);
  };
  return trends.choice.by == PeriodKind::driver || !latest.halves_differ() ||
                 std::ranges::any_of(history.periods, is_other)
             ? ""
             : driver_name(latest);
}

// Of a long history, a screen has the baseline, the latest rows and those that say something.
Table period_table(const Trends& trends, std::span<const History> histories, const Layout& layout) {
  constexpr std::size_t latest_rows = 8;
  auto table =
      table_of("Series", {capitalised(name_of(trends.choice.by))}, titles_of(table_columns()));
  table.headings.push_back({"Runs"});
  for (const auto& history : histories) {
    const auto& latest = history.last_run();
    const auto group =
        with_commas({latest.node(), series_heading(*latest.kind, lasting_halves(trends, history)),
                     device_count_text(*latest.kind), special_kind(*latest.record)});
    const auto changes = judge_periods(history, trends.criteria);
    for (std::size_t at = 0; at < changes.size(); ++at) {
      const auto& period = history.periods[at];
      const auto message = period_message(trends, period, changes[at].step);
      if (!layout.in_full() && changes.size() > layout.most_rows && message.text.empty() &&
          at != history.baseline_period && at + latest_rows < changes.size())
        continue;
      auto& row = table.rows.emplace_back(
          Row{group,
              {{period.name, at > 0 && at == history.baseline_period ? "baseline" : ""}},
              message});
      for (const Column column : all_columns)
        row.cells.push_back(period_cell(period, changes[at], column));
      row.cells.push_back({std::to_string(period.runs.size())});
    }
  }
  return table;
}

// The group's own lasting change; where its nodes are judged alone, the worst of theirs.
Cell trend_cell(const GroupTrend& group) {
  std::map<Verdict, std::vector<const Judgement*>> by_verdict;
  for (const auto& change : group.changes) {
    if (change.lasts && change.scope != TrendScope::node_in_group)
      by_verdict[change.judgement.verdict].push_back(&change.judgement);
  }
  if (by_verdict.empty()) return {"none found"};
  const auto& [verdict, changes] = *by_verdict.rbegin();
  auto text = std::string(name_of(verdict));
  if (!group.has_trend && group.members.size() > 1) {
    text = fmt::format("{} {}", changes.size(), text);
  } else if (changes[0]->changed() && changes[0]->has_ratio()) {
    text = title_of(changes[0]->measure) + " " + signed_percent(changes[0]->ratio);
  }
  return {text, "", tone_of(verdict)};
}

Table group_table(const Trends& trends) {
  auto table = table_of("", {"Typical Total"}, {"Nodes", "Baseline", "Latest"}, {"Change"});
  const auto total = [](const GroupPeriod& period) {
    const auto found = period.seconds.find(Column::total);
    return time_cell(found == period.seconds.end() ? std::nullopt : std::optional(found->second));
  };
  for (const auto& group : trends.groups) {
    if (!group.is_judged) continue;
    table.rows.push_back({.cells = {{kind_heading(*group.kind)},
                                    {std::to_string(group.members.size())},
                                    total(group.periods.at(group.baseline_place)),
                                    total(group.periods.rbegin()->second),
                                    trend_cell(group)}});
  }
  return table;
}

// Nodes beyond `most` lines are still named, in one more line.
void add_trend_list(Document& document, const std::string& title, const Trends& trends,
                    const std::vector<LikeChanges>& sets, std::size_t most) {
  List list{title};
  LikeChanges rest;
  for (const auto& like : sets) {
    if (list.items.size() < most || like[0]->scope == TrendScope::group) {
      list.add({trend_line(trends, like)});
    } else {
      rest.insert(rest.end(), like.begin(), like.end());
    }
  }
  if (!rest.empty()) list.add({"Also: " + node_list(nodes_of(rest))});
  document.emplace_back(std::move(list));
}

// The nodes that got slower by themselves, or left their peers' trend, are in the list of bad
// nodes.
void add_fleet_trends(Document& document, const Trends& trends, const Layout& layout) {
  const auto most = layout.in_full() ? layout.most_rows : 2;
  const auto sets_of = [&](bool lasting) {
    auto sets = like_changes(trends, TrendScope::group, lasting);
    for (const auto scope : {TrendScope::node_alone, TrendScope::node_in_group}) {
      for (auto& like : like_changes(trends, scope, lasting)) {
        const bool is_gain =
            scope == TrendScope::node_alone && like[0]->judgement.verdict == Verdict::faster;
        if (!lasting || is_gain) sets.push_back(like);
      }
    }
    return sets;
  };
  add_trend_list(document, "What changed", trends, sets_of(true), most);
  add_trend_list(document, "Slower for a while", trends, sets_of(false), most);
  add_bounded_table(document, group_table(trends),
                    layout.in_full() ? layout.most_rows : most_rows_on_screen);
}

Document history_view(const Trends& trends, std::span<const History> listed, const Layout& layout,
                      const Compliance* compliance) {
  const bool is_fleet = trends.nodes.size() > 1;
  auto document = answer_with_policy(trend_headline(trends), compliance, layout);
  if (is_fleet) {
    add_fleet_trends(document, trends, layout);
  } else if (const auto changes = trends.changes(); !changes.empty()) {
    document.emplace_back(
        Paragraph{trim(cause_sentences(trends, *changes[0]) + " " + trend_advice(*changes[0]))});
  }
  document.emplace_back(contents_list(trends.fleet.contents, layout));
  append(document, trend_charts(trends));
  std::size_t rows = 0;
  for (const auto& history : listed) rows += history.periods.size();
  auto method = trend_method(trends);
  if (rows > 0 && (!is_fleet || (layout.in_full() && rows <= layout.most_rows))) {
    auto table = period_table(trends, listed, layout);
    if (const auto left_out = rows - table.rows.size(); left_out > 0)
      method += " " + steps_hint(counted(left_out, "earlier row") + " with no change");
    document.emplace_back(std::move(table));
    method = fmt::format(
        "Medians over the runs. A word under a time is a change from the {} before, and a "
        "percentage is one from the baseline. {}",
        name_of(trends.choice.by), method);
  } else if (is_fleet) {
    method += " For one node's rows, add --nodes NAME.";
  }
  document.emplace_back(Paragraph{method, Tone::faint});
  document.emplace_back(List{}.add(trend_notes(trends)));
  add_damage_list(document, trends.fleet.damage, layout.most_rows);
  // One node's headline has its own troubles.
  lead_with_troubles(document,
                     with_breaches(is_fleet ? trend_troubles(trends) : Troubles(), compliance),
                     trends.nodes.size(), layout);
  return document;
}

}  // namespace

Report history_report(const Trends& trends, std::span<const History> listed, const Layout& layout,
                      const Compliance* compliance) {
  return {.document = [=, &trends] { return history_view(trends, listed, layout, compliance); },
          .rows =
              [=, &trends] {
                return listed.empty() ? trend_rows(trends) : history_rows(trends, listed);
              },
          .json = [&] { return history_json(trends); },
          .answer =
              [&] {
                return Document{trend_headline(trends), List{}.add(trend_notes(trends))};
              },
          .parts_with_answer = {Part::document, Part::json},
          .json_rows =
              [=, &trends](const TextSink& take) { give_history_objects(trends, listed, take); }};
}

}  // namespace gpulife
