#pragma once

#include "features/run/public.hpp"
#include "record/timeline.hpp"

namespace gpulife {

// One screen for each traced program. --steps, a page and a ticket have every table.
Report trace_report(RecordSpan records, const Layout& layout);

// In the Trace Event format that Perfetto and Chrome open.
std::string timeline_json(const Timeline& timeline);

}  // namespace gpulife
