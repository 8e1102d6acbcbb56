#pragma once

#include "record/record.hpp"
#include "report/document.hpp"

// What a trace could not see, for every report that is built on one.
namespace gpulife {

// Sentences on the processes that the tracer missed, and on what the observer could not read.
Strings not_seen_in(const Record& record);

// Those sentences as a report's caveat. It is empty if everything was seen.
Paragraph not_seen_paragraph(const Record& record);

}  // namespace gpulife
