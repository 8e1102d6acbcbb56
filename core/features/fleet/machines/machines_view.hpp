#pragma once

#include "features/fleet/fleet.hpp"
#include "features/fleet/fleet_input.hpp"
#include "features/fleet/machines/machine_rows.hpp"
#include "features/policy/public.hpp"

namespace gpulife {

// Whether there are several machines, and they are not all known to have the same GPU models.
// Then a table with a row for each tells more than the fleet's outliers do.
bool has_unlike_machines(const Fleet& fleet);

// One table with a row per machine, like the published one, after a sentence on the slowest.
Report machines_report(const Fleet& fleet, const FleetInput& input, const Layout& layout,
                       const Compliance* compliance);

// What failed, which machine is the slowest and where, and how the ranked rows' work differs.
Paragraph machines_headline(const MachineTable& table);

// The slowest machine in each API and GPU count that the headline does not cover.
Strings slowest_in_other_rows(const MachineTable& table);

// For `diff`: a warning if a table's row is set against several rows of its machine. Else it is
// empty.
Paragraph unnamed_rows_note(const RecordSummaries& rows, const RecordSummaries& others);

}  // namespace gpulife
