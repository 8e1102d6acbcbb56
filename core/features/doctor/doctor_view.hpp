#pragma once

#include "record/record.hpp"
#include "report/report.hpp"

namespace gpulife {

// The answer, the findings, the table, where the time goes, and what was tried.
Report doctor_report(const Record& record, const Layout& layout);

// The answer alone: the worst problem, or else what stands in the way of an all-clear.
Paragraph doctor_headline(const Record& record);

}  // namespace gpulife
