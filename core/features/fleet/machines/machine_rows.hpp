#pragma once

#include <memory>
#include <vector>

#include "compare/comparison.hpp"
#include "features/run/public.hpp"
#include "record/series_key.hpp"

namespace gpulife {

// What two rows must share for their times to be ranked at all. A cold build or a CPU is another
// question, whereas another API or GPU count only needs to be mentioned.
struct WorkKind {
  bool on_cpu = false;
  bool unusual = false;  // The condition is not the default one.
  Condition condition;

  // NOLINTNEXTLINE(modernize-use-nullptr): it takes the comparison with 0 for one of pointers.
  auto operator<=>(const WorkKind&) const = default;
};

// One series of one machine, as a possible row of the table across machines.
struct MachineRow {
  const Record* record = nullptr;
  const Series* series = nullptr;          // It is null if the record has no series.
  const SeriesSummary* summary = nullptr;  // So is this.
  WorkKind work;

  const std::string& machine() const { return record->node.name; }
  bool has_times() const { return series != nullptr && counted_samples(*series) > 0; }
};

// Several rows, in the order in which their records were read.
using MachineRows = std::vector<MachineRow>;

// Which rows the table across machines shows, and which it only speaks of.
struct MachineTable {
  std::unique_ptr<SummaryStore> store = std::make_unique<SummaryStore>();  // Of the rows.
  MachineRows current;  // These are all that no later record of their machine replaces.
  MachineRows main;     // Each machine's row that is most like the other machines'.
  MachineRows shown;    // That is `main`, and more if the user asked for several APIs or counts.
  WorkKind usual_work;  // The most machines did this.
  std::size_t replaced = 0;
  std::size_t other_records = 0;  // They are of traces and A/B comparisons.
};

MachineTable machine_table(RecordSpan records, const Layout& layout);

// One machine's time in a column. If it has several rows, this is from its slowest.
struct MachineTime {
  const SeriesSummary* run = nullptr;
  double seconds = 0;
};

// The machines that have a column, from the slowest to the quickest.
struct Ranking {
  Column column;
  std::vector<MachineTime> times;
  std::optional<Change> lead;  // The slowest against the next slowest, if it is much slower.
};

// The columns in which some machine is much slower than another, with the longest time first.
std::vector<Ranking> rankings_of(const MachineRows& rows);

}  // namespace gpulife
