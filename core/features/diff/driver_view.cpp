#include "features/diff/driver_view.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/first_build.hpp"
#include "features/diff/comparison_export.hpp"
#include "features/diff/comparison_text.hpp"
#include "features/diff/driver_text.hpp"
#include "features/diff/growth_text.hpp"
#include "features/diff/short_view.hpp"
#include "features/diff/ticket_view.hpp"
#include "features/diff/what_to_do.hpp"
#include "features/run/public.hpp"
#include "record/facts/driver_version.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"

namespace gpulife {
namespace {

bool times_program(const DriverComparison& drivers) {
  return drivers.record().settings.contains(one_command_setting);
}

// What all rows share. Versions may spell a device differently, so it has the baseline's names.
// A short report is about one `kind` of series, and names its GPU count in place of the platform.
std::string drivers_heading(const DriverComparison& drivers, const SeriesKind* kind = nullptr) {
  if (drivers.baseline() == nullptr) return {};
  const auto& record = drivers.record();
  auto key = key_of(*drivers.baseline()->rows[0]);
  key.condition.device.reset();
  std::string module;
  for (const auto& series : record.series) {
    if (!series.platform.empty() && series.platform != key.platform) {
      key.platform.clear();
      key.device.clear();
    }
    const auto driver = driver_of(record, series);
    if (driver.halves_differ()) module = "kernel module " + driver.module;
  }
  if (kind == nullptr) return with_commas({record.node.name, series_heading(key), module});
  key.platform.clear();
  return with_commas({series_heading(key), device_count_text(*kind), module});
}

Row obstacle_row(const ComparedDriver& driver) {
  return {.cells = {{driver.name}},
          .message = {(driver.cannot_run() ? "cannot run here: " : "") + obstacle_text(driver), "",
                      Tone::warning}};
}

Table lifecycle_by_driver(const DriverComparison& drivers) {
  auto table = lifecycle_headings();
  table.headings[0].text = "Driver";
  for (const auto& driver : drivers.drivers()) {
    if (driver.obstacle != nullptr) {
      table.rows.push_back(obstacle_row(driver));
      continue;
    }
    for (const auto* series : driver.rows)
      table.rows.push_back(lifecycle_row({driver.name}, *series));
  }
  return table;
}

Values program_times(const Series& series) {
  Values seconds;
  for (const auto& sample : series.samples) {
    if (sample.counts() && sample.total_seconds) seconds.push_back(*sample.total_seconds);
  }
  return seconds;
}

Values first_build_times(const ComparedDriver& driver) {
  for (const auto* series : driver.rows) {
    if (auto values = values_of(*series, FirstBuild{}); !values.empty()) return values;
  }
  return {};
}

Cell median_time_cell(const Values& times) {
  return time_cell(times.empty() ? std::nullopt : std::optional(median(times)));
}

// Beside the verdict stands what the lifecycle table lacks: the first build, or a program's time.
Table verdicts_by_driver(const DriverComparison& drivers) {
  const bool of_program = times_program(drivers);
  const auto* baseline = drivers.baseline();
  auto table = table_of("", {"Driver"}, {of_program ? "Time" : "First build", "n"},
                        {baseline == nullptr ? "" : "Against " + baseline->name});
  for (const auto& driver : drivers.drivers()) {
    if (driver.obstacle != nullptr) {
      if (of_program) table.rows.push_back(obstacle_row(driver));
      continue;
    }
    const auto times = of_program ? program_times(*driver.rows[0]) : first_build_times(driver);
    table.rows.push_back({.cells = {{driver.name},
                                    median_time_cell(times),
                                    {std::to_string(times.size())},
                                    {driver_verdict(driver), "",
                                     driver.is(Answer::regression) ? Tone::bad : Tone::plain}}});
    // The lifecycle's rows say how a driver failed, but a program has no such rows.
    if (of_program) table.rows.back().message = lifecycle_row({}, *driver.rows[0]).message;
  }
  return table;
}

Document driver_tables(const DriverComparison& drivers) {
  const bool of_program = times_program(drivers);
  auto first = of_program ? verdicts_by_driver(drivers) : lifecycle_by_driver(drivers);
  Document document{Paragraph{drivers_heading(drivers), Tone::strong}, first,
                    lifecycle_legend(first)};
  if (!of_program && !drivers.compared().empty())
    document.emplace_back(verdicts_by_driver(drivers));
  return document;
}

// Where there is one comparison, the headline has said this already.
List answers_by_driver(const DriverComparison& drivers) {
  List list;
  if (drivers.compared().size() < 2) return list;
  for (const auto* driver : drivers.compared())
    list.items.push_back({answer_under_name(*driver->comparison, driver->name)});
  return list;
}

// The comparisons that the reader must act on, or with --steps all of them. The doubts of several
// would bury the rest.
std::vector<const ComparedDriver*> detailed_drivers(const DriverComparison& drivers,
                                                    const Layout& layout) {
  auto detailed = drivers.compared();
  if (!layout.steps)
    std::erase_if(detailed, [several = detailed.size() > 1](const ComparedDriver* each) {
      return !each->is(Answer::regression) && (several || each->comparison->is_settled());
    });
  return detailed;
}

// The times that changed or may be slower, with what would settle the latter.
Table changes_of(const Comparison& comparison, const Layout& layout) {
  const auto sides = side_names(comparison);
  auto table = change_table(sides);
  for (const auto& series : comparison.series) {
    const auto heading =
        with_commas({sides[1] + " against " + sides[0], device_count_text(series.kind()),
                     evidence_text(series, comparison.criteria)});
    for (const auto& judgement : series.judgements) {
      const bool is_open = comparison.answer() == Answer::regression
                               ? is_larger_doubt(judgement, comparison)
                               : judgement.verdict == Verdict::inconclusive;
      if (!layout.steps && !judgement.changed() && !is_open) continue;
      table.rows.push_back({heading,
                            change_cells(judgement),
                            {is_open ? advice_for(judgement, series, comparison.criteria) : ""}});
    }
  }
  for (const auto& part : comparison.traced)
    table.rows.push_back(
        {"The parts that changed, in further runs under the tracer", change_cells(part)});
  return table;
}

BarChart bars_by_driver(const DriverComparison& drivers) {
  std::vector<std::pair<std::string, SeriesSummaries>> bars;
  const auto add = [&](const std::string& name, const SeriesSummaries& runs) {
    if (!runs.empty())
      bars.emplace_back(with_commas({name, device_count_text(*runs[0]->kind)}), runs);
  };
  for (const auto* driver : drivers.compared()) {
    const auto& all = driver->comparison->series;
    if (bars.empty()) {
      for (const auto& series : all) add(drivers.baseline()->name, series.match.old_runs);
    }
    for (const auto& series : all) add(driver->name, series.match.new_runs);
  }
  return typical_bars(bars);
}

// The worst comparison, and of equal ones the first. There must be one.
const Comparison& worst_comparison(const DriverComparison& drivers) {
  const auto compared = drivers.compared();
  return *(*std::ranges::max_element(compared, {}, [](const ComparedDriver* each) {
            return each->is(Answer::regression);
          }))->comparison;
}

// A driver's row on this many GPUs. One that failed before it counted its GPUs has no other.
const Series& row_with(const ComparedDriver& driver, int gpus) {
  const auto found = std::ranges::find(driver.rows, gpus, &Series::gpus);
  return **(found == driver.rows.end() ? driver.rows.begin() : found);
}

// One line for each driver, on the GPU count that the answer is about. The verdicts cover all.
Table short_driver_table(const DriverComparison& drivers) {
  const auto& baseline = *drivers.baseline();
  const auto& leading = leading_series(worst_comparison(drivers)).kind();
  const std::array columns{Column::setup, Column::compilation, Column::cleanup, Column::total};
  auto table = table_of("", {"Driver"}, {}, {});
  for (const Column column : columns) table.headings.push_back({title_of(column)});
  table.headings.insert(table.headings.end(), {{"First build"}, {"Verdict", false}});
  for (const auto& driver : drivers.drivers()) {
    if (driver.obstacle != nullptr) {
      table.rows.push_back(obstacle_row(driver));
      continue;
    }
    const auto& series = row_with(driver, leading.gpus);
    auto& row = table.rows.emplace_back(
        Row{.cells = {{driver.name}}, .message = lifecycle_row({}, series).message});
    if (counted_samples(series) == 0) continue;
    for (const Column column : columns)
      row.cells.push_back(median_time_cell(values_of(series, column)));
    row.cells.push_back(median_time_cell(first_build_times(driver)));
    row.cells.push_back({&driver == &baseline ? "baseline" : driver_verdict(driver), "",
                         driver.is(Answer::regression) ? Tone::bad : Tone::plain});
  }
  return table;
}

Document short_drivers_view(const DriverComparison& drivers) {
  const auto& worst = worst_comparison(drivers);
  const auto answer = drivers_headline(drivers);
  const auto next = what_to_do(drivers);
  auto table = times_program(drivers) ? verdicts_by_driver(drivers) : short_driver_table(drivers);
  const auto heading = drivers_heading(drivers, &leading_series(worst).kind());
  for (auto& row : table.rows) row.group = heading;
  std::vector<const Comparison*> detailed;
  for (const auto* driver : detailed_drivers(drivers, {})) detailed.push_back(&*driver->comparison);
  List notes;
  for (const auto* driver : drivers.compared()) {
    const auto text = passing_failures_text(*driver->comparison);
    if (!text.empty() && drivers.compared().size() > 1) notes.add({text});
  }
  return short_comparison([&](std::size_t room) {
    LeftOut left_out;
    return Document{answer,
                    next,
                    table,
                    short_change_table(detailed, room, left_out),
                    short_growth_list(worst, room, left_out),
                    notes,
                    closing_lines(worst, left_out)};
  });
}

Document drivers_view(const DriverComparison& drivers, const Layout& layout) {
  if (!layout.in_full() && !drivers.compared().empty() && !worst_comparison(drivers).series.empty())
    return short_drivers_view(drivers);
  Document document{drivers_headline(drivers)};
  if (!layout.for_ticket) document.emplace_back(what_to_do(drivers));
  append(document, driver_tables(drivers));
  const auto compared = drivers.compared();
  if (compared.empty()) return document;
  document.emplace_back(answers_by_driver(drivers));
  const auto detailed = detailed_drivers(drivers, layout);
  for (const auto* driver : detailed) {
    const auto& comparison = *driver->comparison;
    append(document, {changes_of(comparison, layout), growth_list(comparison)});
    if (layout.steps || (layout.for_ticket && driver->is(Answer::regression)))
      document.emplace_back(changed_facts(comparison));
  }
  const auto& leading = worst_comparison(drivers);
  if (layout.for_ticket) append(document, {unchanged_facts(leading), how_to_repeat(leading)});
  if (!detailed.empty()) {
    document.emplace_back(Paragraph{
        "The times of a change are medians of its pairs, and ratios are of trimmed means. " +
            rule_text(leading.criteria, min_delta_text(leading)),
        Tone::faint});
  }
  document.emplace_back(bars_by_driver(drivers));
  return document;
}

// The rows of `diff`, with the two drivers of each in two further columns.
Rows drivers_rows(const DriverComparison& drivers) {
  auto all = comparison_rows({});
  const auto columns = all.headings;
  all.headings.insert(all.headings.end(), {"old_driver", "new_driver"});
  const auto baseline = drivers.baseline() == nullptr ? "" : drivers.baseline()->name;
  for (const auto& driver : drivers.drivers()) {
    Rows own;
    if (driver.comparison) own = comparison_rows(*driver.comparison);
    if (driver.cannot_run()) {
      own = rows_of(columns, {Json{{"backend", driver.rows[0]->backend},
                                   {"measure", "status"},
                                   {"kind", "series"},
                                   {"verdict", "cannot-run"},
                                   {"note", obstacle_text(driver)}}});
    }
    for (auto& cells : own.cells) {
      cells.insert(cells.end(), {baseline, driver.name});
      all.cells.push_back(std::move(cells));
    }
  }
  return all;
}

std::string drivers_json(const DriverComparison& drivers) {
  const auto* baseline = drivers.baseline();
  Json json{{"format", "gpulife-drivers/1"},
            {"answer", name_of(drivers.answer())},
            {"summary", drivers_headline(drivers).text},
            {"settled", drivers.is_settled() && drivers.is_whole()},
            {"baseline", baseline == nullptr ? Json() : Json(baseline->name)}};
  for (const auto& driver : drivers.drivers()) {
    json["drivers"].push_back(
        {{"side", driver.side},
         {"name", driver.name},
         {"given", driver.given},
         {"library", fact(driver.rows[0]->facts, "library")},
         {"cannot_run", driver.cannot_run() ? Json(obstacle_text(driver)) : Json()},
         {"comparison", driver.comparison ? comparison_fields(*driver.comparison) : Json()}});
  }
  return json_line(json);
}

// The notes name each side by its version. A warm-up is always slow here, since it fills an empty
// cache, so it is left out.
List drivers_notes(const DriverComparison& drivers) {
  auto record = drivers.record();
  for (auto& series : record.series) {
    const auto driver = std::ranges::find(drivers.drivers(), series.side, &ComparedDriver::side);
    if (driver != drivers.drivers().end()) series.side = driver->name;
    std::erase_if(series.samples, [](const Sample& each) { return each.warmup && each.ok(); });
  }
  return lifecycle_notes({&record, 1});
}

}  // namespace

Report drivers_report(const DriverComparison& drivers, const Layout& layout) {
  return {.document = [&, layout] { return drivers_view(drivers, layout); },
          .rows = [&] { return drivers_rows(drivers); },
          .json = [&] { return drivers_json(drivers); },
          .answer = [&] { return Document{drivers_headline(drivers)}; },
          .parts_with_answer = {Part::document, Part::json},
          .notes = [&] { return drivers_notes(drivers); }};
}

}  // namespace gpulife
