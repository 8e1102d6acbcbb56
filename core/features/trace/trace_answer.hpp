#pragma once

#include "record/record.hpp"
#include "report/document.hpp"

// How every report of a trace begins.
namespace gpulife {

// The program, the node and the date.
std::string trace_title(const Record& record);

// A crash or a hang, the time to ready and where it went, and what was not seen.
Document trace_answer(const Record& record);

// The command that tries remedies. It is empty unless the start has parts that they act on.
List doctor_suggestion(const Record& record);

}  // namespace gpulife
