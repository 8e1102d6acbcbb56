#include "features/diff/short_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>
#include <utility>

#include "compare/peers.hpp"
#include "compare/summaries/run_facts.hpp"
#include "features/diff/comparison_text.hpp"
#include "features/diff/diff_tuning.hpp"
#include "features/diff/growth_text.hpp"
#include "report/cells.hpp"
#include "report/screen.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// One series of the table, or a program's traced runs.
struct ShortSeries {
  const Comparison* comparison = nullptr;
  const SeriesComparison* series = nullptr;  // Null for the traced runs.
  Strings name_parts;

  const Judgements& judgements() const {
    return series == nullptr ? comparison->traced : series->judgements;
  }
};

// Which rows get the room. An earlier value comes first.
enum class Urgency { failure, main_row, further_change, background, further_doubt, unchanged };

// A row that deserves a place. Without a judgement, it is the series' failures.
struct ShortRow {
  const ShortSeries* of = nullptr;
  const Judgement* judgement = nullptr;
  Urgency urgency = Urgency::failure;
};

// One sample a side proves nothing, so there the size of a change decides.
bool stands_out(const Judgement& each, const ShortSeries& of) {
  if (each.cause != InconclusiveCause::single_sample) return each.verdict != Verdict::same;
  const auto [less, more] = std::minmax(each.old_seconds, each.new_seconds);
  return more > of.comparison->criteria.for_series(of.series->kind()).longest_tolerated(less);
}

// Proven changes come before doubts, and a slowdown before a gain.
auto weight_of(const Judgement& each) {
  const bool is_doubt = each.verdict == Verdict::inconclusive && std::isfinite(each.bound());
  return std::tuple(each.verdict, !is_sum(each.measure),
                    is_doubt ? each.bound() : std::abs(each.delta()));
}

std::vector<const Judgement*> standing_out(const ShortSeries& of) {
  std::vector<const Judgement*> found;
  for (const auto& each : of.judgements()) {
    if (!is_whole_time(each.measure) && stands_out(each, of)) found.push_back(&each);
  }
  sort_descending_by(found, [](const Judgement* each) { return weight_of(*each); });
  return found;
}

bool has_failure_row(const ShortSeries& of) {
  return of.series != nullptr && (of.series->old_failures || of.series->judgements.empty() ||
                                  !new_failure_text(*of.series).empty());
}

auto weight_of(const ShortSeries& of) {
  const auto changes = standing_out(of);
  const auto answer = of.series == nullptr ? of.comparison->answer() : of.series->answer();
  return std::tuple(answer,
                    of.series != nullptr && of.series->failure_change > FailureChange::works,
                    changes.empty() ? 0 : std::get<2>(weight_of(*changes[0])));
}

// Each series gets its largest change and its whole time before any gets more. Only the series
// that the answer is about gets several changes at once.
void add_candidates(const ShortSeries& of, bool is_leading, std::vector<ShortRow>& rows) {
  const auto changes = standing_out(of);
  const std::size_t first_changes = is_leading ? diff_tuning::changes_of_leading_series : 1;
  const bool is_quiet = !is_leading && of.series != nullptr && of.series->answer() == Answer::same;
  using enum Urgency;
  if (has_failure_row(of)) rows.push_back({&of, nullptr, failure});
  // Beside a regression, a doubt must not take the place of a proven change.
  const bool has_proof = of.comparison->answer() == Answer::regression;
  const auto add_change = [&](std::size_t i) {
    auto urgency = i < first_changes ? main_row : further_change;
    if (has_proof && !changes[i]->changed()) urgency = i == 0 ? background : further_doubt;
    rows.push_back({&of, changes[i], urgency});
  };
  if (!changes.empty()) add_change(0);
  for (const auto& each : of.judgements()) {
    if (is_whole_time(each.measure)) {
      rows.push_back({&of, &each, is_quiet ? background : main_row});
    } else if (!stands_out(each, of) &&
               (is_first_build(each.measure) || std::holds_alternative<Quantity>(each.measure))) {
      rows.push_back({&of, &each, unchanged});
    }
  }
  for (std::size_t i = 1; i < changes.size(); ++i) add_change(i);
}

std::vector<ShortRow> chosen_rows(const std::vector<ShortSeries>& all, std::size_t room,
                                  LeftOut& left_out) {
  std::vector<const ShortSeries*> ranked;
  ranked.reserve(all.size());
  for (const auto& each : all) ranked.push_back(&each);
  sort_descending_by(ranked, [](const ShortSeries* each) { return weight_of(*each); });
  std::vector<ShortRow> rows;
  for (const auto* each : ranked) add_candidates(*each, each == ranked[0], rows);
  sort_by(rows, &ShortRow::urgency);
  for (; rows.size() > room; rows.pop_back()) {
    const auto* hidden = rows.back().judgement;
    if (hidden == nullptr) {
      ++left_out.failed_series;
    } else if (hidden->verdict == Verdict::slower) {
      ++left_out.slower_rows;
    } else if (hidden->verdict == Verdict::inconclusive &&
               hidden->cause != InconclusiveCause::single_sample) {
      ++left_out.open_rows;
    } else {
      ++left_out.other_rows;
    }
  }
  // Both point into vectors, so this restores the order of the series and of their measures.
  sort_with(rows, [](const ShortRow& a, const ShortRow& b) {
    return a.of != b.of ? a.of < b.of : std::less()(a.judgement, b.judgement);
  });
  return rows;
}

std::vector<ShortSeries> series_of(const std::vector<const Comparison*>& comparisons) {
  std::vector<ShortSeries> all;
  for (const auto* comparison : comparisons) {
    const auto driver = comparisons.size() > 1 ? side_names(*comparison)[1] : "";
    for (const auto& series : comparison->series) {
      auto parts = series_name_parts(series, *comparison);
      parts.insert(parts.begin(), driver);
      all.push_back({comparison, &series, parts});
    }
    if (!comparison->traced.empty() && !comparison->series.empty())
      all.push_back({comparison, nullptr, {driver}});
  }
  return all;
}

Strings shared_name_parts(const std::vector<ShortSeries>& all) {
  auto shared = all[0].name_parts;
  for (const auto& each : all) {
    if (each.series == nullptr) continue;
    std::erase_if(shared, [&](const auto& part) { return !contains(each.name_parts, part); });
  }
  return shared;
}

// The number of samples is named where all series have the same.
std::string shared_evidence(const std::vector<ShortSeries>& all) {
  Strings texts;
  for (const auto& each : all) {
    if (each.series != nullptr)
      add_once(texts, evidence_text(*each.series, each.comparison->criteria));
  }
  return texts.size() == 1 ? texts[0] : "";
}

// The name of a machine, API or device keeps its own spelling.
std::string short_heading(const std::vector<ShortSeries>& all, const Strings& shared) {
  const auto heading = with_commas({with_commas(shared), shared_evidence(all)});
  const auto& first = *all[0].series;
  const auto work = with_commas(work_labels(first.kind().condition));
  const bool begins_with_words =
      with_commas(shared).empty() || (!work.empty() && heading.starts_with(work));
  return begins_with_words ? capitalised(heading) : heading;
}

Cell failures_cell(const ShortSeries& of) {
  const auto sides = side_names(*of.comparison);
  const Strings failures{failure_text(of.series->old_failures), new_failure_text(*of.series)};
  Strings texts;
  for (const std::size_t side : {0U, 1U}) {
    if (!failures[side].empty()) texts.push_back(sides[side] + ": " + failures[side]);
  }
  if (texts.empty()) return {"no times that both sides have"};
  if (failures[0] == failures[1]) texts = {"Both sides: " + failures[0]};
  return {join(texts, "; "), "",
          of.series->failure_change == FailureChange::works ? Tone::warning : Tone::bad};
}

// The columns that have no row, because they are the same in every series.
std::string unchanged_columns_text(const std::vector<ShortSeries>& all) {
  Strings titles;
  for (const Column column : all_columns) {
    bool is_judged = false;
    const bool is_same = std::ranges::all_of(all, [&](const ShortSeries& each) {
      const auto* judgement = judgement_of(each.judgements(), column);
      is_judged |= judgement != nullptr;
      return judgement == nullptr || judgement->verdict == Verdict::same;
    });
    if (is_judged && is_same && column != Column::total) titles.push_back(title_of(column));
  }
  return titles.empty() ? "" : "Same, or too small to matter: " + join(titles, ", ");
}

// Whether the names of the series and of the times fit beside each other.
bool has_room_for_names(const Table& table) {
  std::array<std::size_t, 2> widths{};
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < std::min(row.cells.size(), widths.size()); ++i)
      widths.at(i) = std::max(widths.at(i), row.cells[i].text.size());
  }
  return widths[0] + widths[1] <= diff_tuning::letters_of_row_names;
}

void put_names_above_rows(Table& table) {
  for (auto& row : std::exchange(table.rows, {})) {
    if (!row.cells[0].text.empty())
      table.rows.push_back({.group = row.group, .message = {row.cells[0].text, "", Tone::strong}});
    if (row.cells.size() > 1) row.cells[1].text.insert(0, "  ");
    table.rows.push_back(std::move(row));
  }
}

// Drops the interval where the names of the series need its room, and columns that say nothing.
void drop_needless_columns(Table& table, const std::vector<ShortRow>& rows, bool has_names) {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(rows, [&](const ShortRow& each) {
      return each.judgement != nullptr && test(*each.judgement);
    });
  };
  const auto drop = [&](std::size_t column) {
    const auto at = static_cast<std::ptrdiff_t>(column);
    table.headings.erase(table.headings.begin() + at);
    for (auto& row : table.rows) {
      if (row.cells.size() > column) row.cells.erase(row.cells.begin() + at);
    }
  };
  const bool has_name_column = has_names && has_room_for_names(table);
  if (has_names && !has_name_column) put_names_above_rows(table);
  const auto verdict = table.headings.size() - 1;
  if (!any([](const Judgement& each) { return each.cause != InconclusiveCause::single_sample; }))
    drop(verdict);
  if (has_names || !any(has_useful_interval)) drop(verdict - 1);
  if (!has_name_column) drop(0);
}

template <class Item>
void keep_first(std::vector<Item>& items, std::size_t most, std::size_t& dropped) {
  if (items.size() <= most) return;
  dropped += items.size() - most;
  items.resize(most);
}

}  // namespace

Document short_comparison(const std::function<Document(std::size_t)>& with_room) {
  return fit_to_screen(diff_tuning::most_short_rows, diff_tuning::least_short_rows, with_room,
                       diff_tuning::lines_for_notes);
}

Table short_change_table(const std::vector<const Comparison*>& comparisons, std::size_t room,
                         LeftOut& left_out) {
  const auto all = series_of(comparisons);
  if (all.empty()) return {};
  auto sides = side_names(*comparisons[0]);
  if (comparisons.size() > 1) sides[1] = "Other";
  auto table = change_table(sides);
  table.headings.insert(table.headings.begin(),
                        {comparisons.size() > 1 ? "Driver" : "Series", false});
  const auto shared = shared_name_parts(all);
  const auto heading = short_heading(all, shared);
  const auto rows = chosen_rows(all, room, left_out);
  bool has_names = false;
  bool has_setup = false;
  const ShortSeries* last = nullptr;
  for (const auto& [of, judgement, urgency] : rows) {
    auto own = of->name_parts;
    std::erase_if(own, [&](const std::string& part) { return contains(shared, part); });
    has_names |= !with_commas(own).empty();
    const auto name =
        with_commas(own).empty() && of->series != nullptr ? "usual" : with_commas(own);
    auto& row = table.rows.emplace_back(Row{heading, {{of == last ? "" : name}}});
    has_setup &= std::exchange(last, of) == of;
    if (judgement == nullptr) {
      row.message = failures_cell(*of);
      continue;
    }
    has_setup |= judgement->measure == Measure(Column::setup);
    for (auto& cell : change_cells(*judgement)) row.cells.push_back(std::move(cell));
    if (!has_setup && !is_start_part(judgement->measure))
      row.cells[1].text = trim(row.cells[1].text);
    if (of->series == nullptr) row.cells[1].text += " (traced)";
  }
  drop_needless_columns(table, rows, has_names);
  if (const auto text = unchanged_columns_text(all); !text.empty())
    table.rows.push_back({.group = heading, .message = {text, "", Tone::faint}});
  return table;
}

Block differences_block(const Comparison& comparison, const std::vector<Difference>& shown) {
  if (comparison.differences.empty()) {
    // A table records nothing but times, as its reader knows.
    const bool has_table = std::ranges::any_of(comparison.series, [](const auto& each) {
      return each.kind().from_table || each.match.old_runs[0]->kind->from_table;
    });
    return Paragraph{has_table ? "" : "No recorded version or setting differs between the two."};
  }
  const auto sides = side_names(comparison.criteria);
  auto table = table_of("", {"What differs", sides[0], sides[1]}, {});
  for (const auto& each : shown)
    table.rows.push_back({.cells = {{fact_title(each.key)}, {old_text(each)}, {new_text(each)}}});
  return table;
}

Block short_differences(const Comparison& comparison, std::size_t room, LeftOut& left_out) {
  auto shown = fleet_differences(comparison.differences);
  // These follow from a change, and so come after what may explain it.
  for (const auto& each : comparison.differences) {
    if ((each.key.scope == FactScope::calls || each.key == findings_fact) &&
        std::ranges::count(shown, each.key, &Difference::key) == 0)
      shown.push_back(each);
  }
  shown.resize(std::min(shown.size(), room / 2));
  left_out.differences += comparison.differences.size() - shown.size();
  return differences_block(comparison, shown);
}

List short_growth_list(const Comparison& comparison, std::size_t room, LeftOut& left_out) {
  auto list = growth_list(comparison);
  keep_first(list.items, room / 2, left_out.growths);
  return list;
}

Paragraph closing_lines(const Comparison& comparison, const LeftOut& left_out) {
  Strings hidden;
  const auto add = [&](std::size_t count, const char* noun, const char* rest) {
    if (count > 0) hidden.push_back(counted(count, noun) + rest);
  };
  add(left_out.failed_series, "row", " with a failure or no times");
  add(left_out.slower_rows, "slower row", "");
  add(left_out.open_rows, "row", " that may be slower");
  add(left_out.other_rows, hidden.empty() ? "row" : "other row", "");
  add(left_out.differences, "difference", "");
  add(left_out.growths, "line", " on what grew");
  const bool has_verdicts = std::ranges::any_of(comparison.series, [](const auto& series) {
    return !series.judgements.empty() && series.judgements[0].p_value;
  });
  return {
      trim(fmt::format(
          "{} {}", has_verdicts ? rule_text(comparison.criteria, min_delta_text(comparison)) : "",
          steps_hint(hidden.empty() ? "all the evidence" : spoken_list(hidden)))),
      Tone::faint};
}

}  // namespace gpulife
