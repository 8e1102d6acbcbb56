#pragma once

#include "compare/comparison.hpp"
#include "report/document.hpp"

// The parts that make a comparison a ticket, for a reader who has neither the node nor its records.
namespace gpulife {

// Only what tells the series from the others. unchanged_facts() has what all of them share.
std::string ticket_heading(const SeriesComparison& series, const Comparison& comparison);

// Each change once: facts that changed alike share a line, and those that only name the node or
// repeat the driver's version are left out.
List changed_facts(const Comparison& comparison);

// What was measured, on which system, and with which version of gpulife.
List unchanged_facts(const Comparison& comparison);

// The series that the answer names: one that fails, or else the one that changed most.
const SeriesComparison& leading_series(const Comparison& comparison);

// The commands that compare this series again with `runs` samples; none as for how_to_repeat().
Strings sampling_commands(const Comparison& comparison, const SeriesComparison& series, int runs);

// The commands that measure the series of the largest change again. There are none for a table's
// rows, or for a program whose command is not recorded.
List how_to_repeat(const Comparison& comparison);

}  // namespace gpulife
