#pragma once

#include <string>

#include "features/faster/remedy_trials.hpp"
#include "report/document.hpp"

namespace gpulife {

// The answer of `gpulife doctor -- PROGRAM`.
Paragraph remedies_headline(const Record& record, const RemedyTrials& trials);

// A clause with its proven gain, which says whether that is of its part or of the whole run.
std::string gain_of_remedy(const RemedyTrial& trial);

// What a remedy costs. For a cache, that includes when it begins to pay.
std::string cost_of_remedy(const RemedyTrial& trial);

// What became of a remedy that is not advised.
std::string loss_of_remedy(const RemedyTrial& trial, const Record& record);

// The traced run whose parts the report describes. Null if the winners were not traced.
const Sample* run_as_left(const Record& record, const RemedyTrials& trials);

}  // namespace gpulife
