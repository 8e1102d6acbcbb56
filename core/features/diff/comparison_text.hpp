#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "features/diff/advice.hpp"
#include "features/diff/change_view.hpp"
#include "support/text.hpp"

// A comparison in words, for every format.
namespace gpulife {

// "Old" and "New", "A" and "B", or the versions of two drivers.
Strings side_names(const Comparison& comparison);

// The answer in one sentence, and then what the reader must not miss beside it.
Paragraph comparison_headline(const Comparison& comparison);

// The same without the parts of a driver that were not compared.
Headline comparison_answer(const Comparison& comparison);
// The same for a list of several comparisons, in which each begins with the name of its new side.
std::string answer_under_name(const Comparison& comparison, const std::string& new_side);

// What failed on the new side, or has gone from it; empty if nothing did.
std::string new_failure_text(const SeriesComparison& series);

// What was set against what, on which evidence, and what had no partner.
Strings caveats(const Comparison& comparison);

// "2.00 ms", or what applies to the comparison's probes.
std::string min_delta_text(const Comparison& comparison);

// "7 against 8 samples", "3 against 3 runs" or "12 pairs"; empty if the series has no times.
std::string evidence_text(const SeriesComparison& series, const Criteria& criteria);

// The node of a probe's series, where the comparison spans several; otherwise empty.
std::string probed_node(const SeriesSummary& run, const Comparison& comparison);

// Empty if the tracer missed nothing on either side.
std::string unseen_calls_text(const Comparison& comparison);

}  // namespace gpulife
