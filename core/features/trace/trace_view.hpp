#pragma once

#include "features/run/public.hpp"
#include "record/timeline.hpp"

namespace gpulife {

// A traced program's table, first launch, work per device, slowest calls and findings.
Report trace_report(RecordSpan records, const Layout& layout);

// In the Trace Event format that Perfetto and Chrome open.
std::string timeline_json(const Timeline& timeline);

}  // namespace gpulife
