#pragma once

#include "compare/comparison.hpp"
#include "support/text.hpp"

// What a comparison's report calls its sides and its series.
namespace gpulife {

// "Old" and "New", "A" and "B", or the versions of two drivers.
Strings side_names(const Comparison& comparison);

// "with B", or for saved records "now".
std::string with_new_side(const Comparison& comparison);

// Its machine where that tells, its API, its devices and its condition. Some may be empty.
Strings series_name_parts(const SeriesComparison& series, const Comparison& comparison);

// " on CUDA, 2 GPUs"; empty if the comparison has no other series.
std::string on_series(const Change& change, const Comparison& comparison);

// "7 against 8 samples", "3 against 3 runs" or "12 pairs"; empty if the series has no times.
std::string evidence_text(const SeriesComparison& series, const Criteria& criteria);

// The node of a probe's series, where the comparison spans several; otherwise empty.
std::string probed_node(const SeriesSummary& run, const Comparison& comparison);

// Whether it is Total, or a program's time to ready.
bool is_whole_time(const Measure& measure);

}  // namespace gpulife
