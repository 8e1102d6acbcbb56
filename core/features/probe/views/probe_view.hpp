#pragma once

#include "features/run/public.hpp"

namespace gpulife {

// The answer, the findings, the probe's tables and charts, and the notes.
Report probe_report(RecordSpan records);

// For the doctor: the tables and charts of the record's probes, and what they left out.
Document probe_sections(const Record& record);
Strings probe_omissions(const Record& record);
// What the probes saw that is no finding, and yet forbids an all-clear; empty if nothing.
std::string probe_reservation(const Record& record);

}  // namespace gpulife
