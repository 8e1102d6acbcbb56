#pragma once

#include "compare/peers.hpp"
#include "report/answer.hpp"
#include "report/json_rows.hpp"

// Series, failures and changes as words, cells and JSON. Every report on a change uses these.
namespace gpulife {

// "CUDA, NVIDIA H100, 1 of 8 GPUs, cold cache"
std::string kind_heading(const SeriesKind& kind);

// "hung in context (1 of 8 samples)"; empty if none failed.
std::string failure_text(const FailureCounts& failures);

// "CUDA: hung in context"
std::string failure_with_backend(const SeriesSummary& run);

// Why the record counts as failed.
std::string failure_text(const RecordSummary& record);

// "the driver now shows 1 device instead of 2"
std::string loss_text(const Loss& loss);

// "550.1 or 560.2"; for a fact that a run lacks, "(unset)", "(none)" or "-".
std::string values_text(const FactKey& key, Strings values);

std::string old_text(const Difference& each);
std::string new_text(const Difference& each);

// The condition without its variables, which are listed among the differences.
Strings work_labels(Condition condition);

// "context takes 4.4 times as long (121 ms to 534 ms)"
std::string change_text(const Judgement& judgement);

// "A change counts if it is significant, over 15% and over 2.00 ms."
std::string rule_text(const Criteria& criteria, const std::string& min_delta);

// Says how many records of the doctor and of checks were not used; empty if all were.
Strings left_out_note(std::size_t records);

// "Old" and "New", or "A" and "B".
Strings side_names(const Criteria& criteria);

// A bound as a time, rounded up so that it stays true.
std::string bound_text(double seconds);

// "GPU 5 (0000:05:00.0) takes 1.62 s in context, the other GPUs 121 ms"; empty for no devices.
std::string slow_devices_text(const std::vector<SlowDevice>& devices);

Tone tone_of(Verdict verdict);

// A table with the measure, the two medians, the ratio, its interval and the verdict, and one row.
Table change_table(const Strings& sides);

std::vector<Cell> change_cells(const Judgement& judgement);

// A bar for each labelled set of runs, of its typical times.
BarChart typical_bars(const std::vector<std::pair<std::string, SeriesSummaries>>& subjects);

Json measure_fields(const Measure& measure);

Json key_fields(const SeriesKey& key);

// Adds `slower_by_at_most_s`, which is null if nothing is known.
void add_bound(Json& fields, double seconds);

// The medians, the ratio and its interval. A time of 0 has no ratio.
Json change_fields(const Judgement& judgement);

Json kind_fields(const SeriesKind& kind);

Json device_list(const std::vector<SlowDevice>& devices);

// `what`, `old` and `new` of a changed fact, and the `nodes` on which it changed.
Json difference_fields(const std::string& title, const Difference& difference);
Json fact_change_fields(const FactChange& change);

}  // namespace gpulife
