#pragma once

#include <string>

#include "compare/comparison.hpp"
#include "features/diff/advice.hpp"
#include "features/diff/change_view.hpp"
#include "features/diff/series_names.hpp"
#include "support/text.hpp"

// A comparison in words, for every format.
namespace gpulife {

// The answer in one sentence, and then what the reader must not miss beside it.
Paragraph comparison_headline(const Comparison& comparison);

// The same without the parts of a driver that were not compared.
Headline comparison_answer(const Comparison& comparison);
// The same for a list of several comparisons, in which each begins with the name of its new side.
std::string answer_under_name(const Comparison& comparison, const std::string& new_side);

// What failed on the new side, or has gone from it; empty if nothing did.
std::string new_failure_text(const SeriesComparison& series);

// What was set against what, on which evidence, and what only one side has. In short, the latter
// is one note for each side.
Strings caveats(const Comparison& comparison, bool in_short = false);

// Failed samples that decide nothing; empty if there are none.
std::string passing_failures_text(const Comparison& comparison);

// "2.00 ms", or what applies to the comparison's probes.
std::string min_delta_text(const Comparison& comparison);

// Empty if the tracer missed nothing on either side.
std::string unseen_calls_text(const Comparison& comparison);

}  // namespace gpulife
