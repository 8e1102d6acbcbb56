#pragma once

#include "report/views/lifecycle/lifecycle_view.hpp"

namespace gpulife {

// Saved records. Traces, probes and a single diagnosis are shown as their commands showed them, and
// anything else as the lifecycle table.
Report saved_report(RecordSpan records, const Layout& layout);

}  // namespace gpulife
