#include "features/diff/comparison_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/comparison.hpp"
#include "compare/drivers.hpp"
#include "features/diff/cause_text.hpp"
#include "features/diff/comparison_export.hpp"
#include "features/diff/comparison_text.hpp"
#include "features/diff/growth_text.hpp"
#include "features/diff/short_view.hpp"
#include "features/diff/ticket_view.hpp"
#include "features/diff/what_to_do.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
#include "report/document.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string group_heading(const SeriesComparison& series, const Comparison& comparison) {
  auto common = series.kind();
  common.condition.environment.clear();
  auto names = probed_node(*series.match.old_runs[0], comparison);
  if (common.backend.empty() && common.condition.program.empty() && !series.match.new_runs.empty())
    names = join(nodes_of({series.match.old_runs[0], series.match.new_runs[0]}), " to ");
  const auto heading =
      with_commas({names, series_heading(common), unlike_halves_text(series.match),
                   device_count_text(common), evidence_text(series, comparison.criteria)});
  // The name of a node, backend, platform or device keeps its own spelling.
  const bool starts_with_name = !(names + common.backend + common.platform + common.device).empty();
  return starts_with_name ? heading : capitalised(heading);
}

// One line for each cause of an inconclusive verdict, with the advice that settles all of its
// measures.
void add_advice_rows(const SeriesComparison& series, const Criteria& criteria, Table& table) {
  for (const auto& [hardest, titles] : open_causes(series)) {
    const auto subject = hardest->cause == InconclusiveCause::single_sample &&
                                 titles.size() == series.judgements.size()
                             ? "No verdict"
                             : spoken_list(titles);
    table.rows.push_back(
        {.message = {fmt::format("{}: {}.", subject, advice_for(*hardest, series, criteria))}});
  }
}

// A ticket has the whole time and the changes. Its doubts would only bury a regression.
bool is_worth_a_row(const Judgement& judgement, const Comparison& comparison,
                    const Layout& layout) {
  const auto& measure = judgement.measure;
  const bool is_step = std::holds_alternative<Step>(measure);
  if (is_whole_time(measure) || judgement.changed() || (!is_step && !layout.for_ticket))
    return true;
  if (judgement.verdict == Verdict::same) return false;
  if (layout.for_ticket && comparison.answer() == Answer::regression) return false;
  return !is_step || judgement.cause != InconclusiveCause::single_sample;
}

void add_rows(const SeriesComparison& series, const Comparison& comparison, const Layout& layout,
              Table& table) {
  const auto& criteria = comparison.criteria;
  const auto first = table.rows.size();
  const Strings failures{failure_text(series.old_failures), new_failure_text(series)};
  for (const std::size_t side : {0U, 1U}) {
    if (failures[side].empty()) continue;
    table.rows.push_back(
        {.cells = {{side_names(criteria)[side]}},
         .message = {failures[side], "",
                     series.failure_change == FailureChange::works ? Tone::warning : Tone::bad}});
  }
  for (const auto& judgement : series.judgements) {
    if (layout.steps || is_worth_a_row(judgement, comparison, layout))
      table.rows.push_back({.cells = change_cells(judgement)});
  }
  if (!layout.for_ticket) add_advice_rows(series, criteria, table);
  if (table.rows.size() == first) {
    table.rows.push_back({.message = {series.judgements.empty() ? "no times that both sides have"
                                                                : "no proven change"}});
  }
  const auto heading =
      layout.for_ticket ? ticket_heading(series, comparison) : group_heading(series, comparison);
  for (auto i = first; i < table.rows.size(); ++i) table.rows[i].group = heading;
}

// What the verdicts rest on: the samples, or with several runs a side their medians.
SpreadChart sides_spread(const SeriesComparison& series, const Comparison& comparison) {
  const auto& match = series.match;
  const bool by_run = match.has_several_runs();
  const auto values_in = [&](const SeriesSummaries& runs, Column column) {
    if (!by_run) return values_of(*runs[0]->whole, column);
    Values medians;
    for (const auto& level : levels_of(runs, column)) medians.push_back(level.median);
    return medians;
  };
  SpreadChart chart{
      .title = fmt::format("Spread of the {}: {}", by_run ? "runs' medians" : "samples",
                           group_heading(series, comparison)),
      .sides = side_names(comparison.criteria)};
  for (const Column column : all_columns) {
    if (judgement_of(series.judgements, column) == nullptr) continue;
    chart.strips.push_back(
        {title_of(column), {values_in(match.old_runs, column), values_in(match.new_runs, column)}});
  }
  return chart;
}

Document comparison_charts(const Comparison& comparison) {
  constexpr std::size_t most_spread_charts = 4;
  std::vector<std::pair<std::string, SeriesSummaries>> sides;
  Document charts;
  for (const auto& series : comparison.series) {
    const auto heading = ": " + group_heading(series, comparison);
    sides.emplace_back(side_names(comparison.criteria)[0] + heading, series.match.old_runs);
    sides.emplace_back(side_names(comparison.criteria)[1] + heading, series.match.new_runs);
    if (charts.size() < most_spread_charts && !series.judgements.empty()) {
      charts.emplace_back(sides_spread(series, comparison));
    }
  }
  charts.insert(charts.begin(), typical_bars(sides));
  return charts;
}

// Empty unless a row needs it.
std::string small_share_text(const Comparison& comparison) {
  for (const auto& series : comparison.series) {
    for (const auto& judgement : series.judgements) {
      if (!judgement.too_small_to_matter || judgement.whole_seconds == 0) continue;
      return fmt::format(
          " A noisy step is too small to matter if it cannot add {} to the whole start.",
          format_percent(comparison.criteria.threshold));
    }
  }
  return {};
}

Document short_comparison_view(const Comparison& comparison) {
  const auto answer = comparison_headline(comparison);
  const auto next = what_to_do(comparison);
  auto notes = List().add(caveats(comparison, /*in_short=*/true));
  if (const auto text = uncompared_facts_text(comparison); !text.empty()) notes.add({text});
  return short_comparison([&](std::size_t room) {
    LeftOut left_out;
    return Document{answer,
                    next,
                    short_change_table({&comparison}, room, left_out),
                    short_differences(comparison, room, left_out),
                    short_growth_list(comparison, room, left_out),
                    notes,
                    closing_lines(comparison, left_out)};
  });
}

Document comparison_view(const Comparison& comparison, const Layout& layout) {
  if (!layout.in_full()) return short_comparison_view(comparison);
  const auto& criteria = comparison.criteria;
  auto table = change_table(side_names(criteria));
  for (const auto& series : comparison.series) add_rows(series, comparison, layout, table);
  for (const auto& part : comparison.traced)
    table.rows.push_back(
        {"The parts that changed, in further runs under the tracer", change_cells(part)});
  const auto answer = comparison_headline(comparison);
  Paragraph method{"Times are medians, and ratios are of trimmed means. " +
                       rule_text(criteria, min_delta_text(comparison)) +
                       small_share_text(comparison),
                   Tone::faint};
  const auto notes = List().add(caveats(comparison));
  const Paragraph uncompared{uncompared_facts_text(comparison), Tone::faint};
  if (layout.for_ticket) {
    if (!layout.steps) method.text += " The table leaves out most times with no proven change.";
    return {answer,
            table,
            growth_list(comparison),
            changed_facts(comparison),
            unchanged_facts(comparison),
            uncompared,
            how_to_repeat(comparison),
            method,
            notes};
  }
  Document document{answer,     what_to_do(comparison),
                    table,      differences_block(comparison, comparison.differences),
                    uncompared, growth_list(comparison),
                    method,     notes};
  append(document, comparison_charts(comparison));
  return document;
}

}  // namespace

Report comparison_report(const Comparison& comparison, const Layout& layout) {
  const auto answer = [&] {
    List list{comparison_headline(comparison).text};
    for (const auto& each : comparison.differences)
      list.items.push_back(
          {fmt::format("{}: {} against {}", fact_title(each.key), old_text(each), new_text(each))});
    return Document{list.add(caveats(comparison)), growth_list(comparison)};
  };
  return {.document = [&, layout] { return comparison_view(comparison, layout); },
          .rows = [&] { return comparison_rows(comparison); },
          .json = [&] { return json_line(comparison_fields(comparison)); },
          .answer = answer,
          .parts_with_answer = {Part::document, Part::json}};
}

std::string nothing_in_common_text(const Comparison& comparison) {
  Strings caches;
  std::size_t table_rows = 0;
  for (const auto* side : {&comparison.only_old, &comparison.only_new}) {
    for (const auto& group : *side) {
      add_once(caches, group[0]->kind->condition.cache);
      table_rows += group[0]->record->is_table() ? 1U : 0U;
    }
  }
  std::string advice = "Measure both sides with the same flags.";
  if (const auto unseen = unseen_calls_text(comparison); !unseen.empty())
    advice = unseen + " 'gpulife show' on its record says why.";
  if (table_rows > 1) advice = "Pick a table's row with FILE:MACHINE.";
  if (caches.size() > 1)
    advice =
        "Cold builds are never compared with cached ones: measure both sides with the same "
        "--cache.";
  return fmt::format("the two sides have no series in common. {} {}", advice,
                     join(caveats(comparison, /*in_short=*/true), " "));
}

}  // namespace gpulife
