#pragma once

#include <functional>

#include "compare/summaries/record_summary.hpp"
#include "record/privacy/redaction.hpp"
#include "record/streams/record_loader.hpp"
#include "report/report.hpp"

namespace gpulife {

// What `show` and `diff` read. A few nodes' records are kept whole; of more, only the summaries.
struct FleetInput {
  RecordSummaries summaries;
  std::set<std::string> timed_nodes;  // Those with more than probes and traces.
  Records records;                    // Empty if it is large.
  std::set<std::string> not_chosen;   // The nodes of the records that were not wanted.
  std::set<std::string> too_old;      // The nodes of the records from before `since`.
  bool is_large = false;
  Strings damage;
  Strings table_notes;  // What was left out of tables, or assumed in reading them.

  // Whether it is compared node by node. A small hand-kept table is shown better row by row.
  bool is_fleet_of_runs() const;
};

// What a command wants done with the records while read_fleet reads them. Each may be empty.
struct FleetReading {
  std::function<void(Records)> overflow;  // Gets all of a large fleet's records, some at a time.
  // If set, it cuts each of those down first, on any thread.
  std::function<Record(Record)> shorten;
  // Before all that, on any thread: it may remove series, and is false if the record is not wanted.
  std::function<bool(Record&)> choose;
  double since = 0;  // In Unix time. Earlier records are left out, and so are those without a date.
  Redactor* redactor = nullptr;  // Null without --redact.
  Strings read_apart;            // See BatchReader.
  bool only_summaries = false;   // Even a few nodes are read as if they were a large fleet.
  // Of a node's like records, all but the latest `most_records_listed` keep only their medians.
  bool condenses_old = false;
};

FleetInput read_fleet(const Strings& operands, SummaryStore& store,
                      const FleetReading& reading = {});

// Any view of tables must have their notes, or a part of the input would pass for the whole.
Report with_table_notes(Report report, const Strings& notes, const Layout& layout);

}  // namespace gpulife
