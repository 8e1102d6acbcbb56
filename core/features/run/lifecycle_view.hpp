#pragma once

#include <span>

#include "compare/node_records.hpp"
#include "record/record.hpp"
#include "report/report.hpp"

namespace gpulife {

// One record or several, which a view reads but does not own.
using RecordSpan = std::span<const Record>;

// The lifecycle table of the records, in every format. A doctor's trials and probes are left out.
Report lifecycle_report(RecordSpan records, const Layout& layout);

// That table and its charts for another view's document, and with `steps` each series' breakdown.
Document lifecycle_section(RecordSpan all, bool steps);

// The title, the medians without their spreads, and the legend: for a report on something else.
Document brief_lifecycle_section(const Record& record);

// For `gpulife list`: the record's backends, platforms and devices, and why any is unusable.
Report inventory_report(const Record& record);

// The pieces of the lifecycle table, which the table across machines is also made of.
Table lifecycle_headings();
Row lifecycle_row(const Cell& machine, const Series& series);
Paragraph lifecycle_legend(const Table& table);
Document steps_view(const Records& records);

// Each platform's first build, or why it has none. It stands below the table.
List first_build_list(const Records& records);

// Each record's findings, under a heading that names the record.
Document findings_by_record(RecordSpan records);

// What the reader should know beside the figures.
List lifecycle_notes(RecordSpan records);
void add_record_notes(const Record& record, List& notes);

// After a failure in one record of `run` or `list`: what the doctor's rules make of its facts.
Document likely_cause(RecordSpan records);

// The platforms and drivers that `list` calls unusable.
Strings unusable_parts(const Record& record);

// The findings and failures, which rows and metrics do not put where a person would see them.
List findings_and_failures(RecordSpan records);

// Neighbouring series that differ only in their device count, with the fewest devices first.
using Sweep = std::vector<const Series*>;
std::vector<Sweep> sweeps_of(const Record& record);

// The table in one sentence: what failed, or else how long a process takes and where.
Paragraph lifecycle_headline(const Records& records);

// The steps as bars, time against device count, and the samples' spread.
Document lifecycle_charts(const Records& records);

// Medians that stand for many samples or nodes, as a row for other programs.
struct SummaryRow {
  std::string name;
  const SeriesKind* kind = nullptr;
  std::string heading;  // That kind in words.
  std::size_t samples = 0;
  std::map<Measure, double> seconds;
};

// With `steps`, each step's median follows the usual columns.
Rows lifecycle_rows(RecordSpan records, bool steps);
Rows published_rows(RecordSpan records, std::span<const SummaryRow> summaries = {});

// The labels that all metrics of a record have.
std::string metric_labels(const Record& record);

// There is one value for each set of labels, so the newest of a machine's like records gives it.
std::vector<MetricFamily> lifecycle_metrics(RecordSpan records,
                                            std::span<const SummaryRow> summaries = {},
                                            std::span<const NodeFinding> findings = {});

// The record with only what its rows and metrics need, so that a whole fleet fits in memory.
// `steps` keeps the steps' medians, which metrics always show.
Record condensed(Record record, bool steps);

// Whether the series belongs in the lifecycle table.
inline bool is_lifecycle(const Series& series) { return series.shows_node() && !is_probe(series); }

// "n01, 2026-01-31 12:00 UTC, label"
std::string record_title(const Record& record);

}  // namespace gpulife
