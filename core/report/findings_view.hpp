#pragma once

#include "record/record.hpp"
#include "report/document.hpp"
#include "support/text.hpp"

// A record's findings for people, as every command that has some shows them.
namespace gpulife {

// One block for each finding, in the record's order.
Document findings_view(const Record& record);

// For one screen: problems are whole, and each finding that is only info takes a line or two and
// its commands. Those beyond `most_info` are only named. If that is 0, each has just its summary.
Document brief_findings_view(const Record& record, std::size_t most_info);

// The sentence that stands in for "No problem found" if something failed or was not checked; empty
// if nothing was. `clauses` are the command's own reservations, such as "1 GPU was not tried".
std::string reservations_about(const Record& record, Strings clauses);

// How many problems there are, and the worst. Without any, it gives the reservations.
Paragraph findings_headline(const Record& record, const Strings& clauses);

}  // namespace gpulife
