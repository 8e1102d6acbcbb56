#pragma once

#include "compare/comparison.hpp"

// What a verdict means for the reader, and what to do about one that is inconclusive.
namespace gpulife {

// The verdict in words that agree with the ratio beside it: "too small to matter" for a time that
// may have changed by many percent but few seconds, and "up to 22% slower" for an open one.
std::string verdict_text(const Judgement& judgement);

// An interval that spans more than a factor of ten says nothing.
bool has_useful_interval(const Judgement& judgement);

// "1.73 to 1.99", or a dash if the interval is of no use.
std::string interval_text(const Judgement& judgement);

// The value of --runs that would likely settle the verdict; none if more samples would not.
std::optional<int> runs_to_settle(const Judgement& judgement, const SeriesComparison& series);

// The measures that are inconclusive for one cause, and the one that is hardest to settle.
struct OpenCause {
  const Judgement* hardest = nullptr;
  Strings titles;
};
std::vector<OpenCause> open_causes(const SeriesComparison& series);

// What would settle an inconclusive verdict for records of this kind; empty for any other verdict.
std::string advice_for(const Judgement& judgement, const SeriesComparison& series,
                       const Criteria& criteria);

}  // namespace gpulife
