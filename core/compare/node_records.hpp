#pragma once

#include <span>

#include "compare/summaries/record_summary.hpp"

// Which of a node's records speak for it. Every report on saved records asks here.
namespace gpulife {

std::map<std::string, RecordSummaries> by_node(const RecordSummaries& records);

// Of records of one age, the one that was read last counts as the newest.
RecordSummaries newest_first(RecordSummaries records);

// Their dates would pass for the latest. If all are in the future, this machine's clock is wrong,
// and they stay.
void drop_future_records(RecordSummaries& records);

// Of one node's records, the latest of each command and probe, so that none hides another. A table
// may have several rows of one age, and each that measured something else is kept. A record of a
// CPU device replaces one of GPUs only if it shows that they are gone.
RecordSummaries latest_records(const RecordSummaries& of_node);

// One series with its record. A record without any series has one of these with no summary.
struct RecordedSeries {
  const RecordSummary* record = nullptr;
  const SeriesSummary* summary = nullptr;

  bool operator==(const RecordedSeries&) const = default;
};

// The latest series of each node, command and work, in the given order. Unlike in latest_records(),
// a later record of other work hides nothing. Without a date, a series is never replaced.
std::vector<RecordedSeries> latest_series(std::vector<RecordedSeries> all);

// The latest record of each node, command and label. A table's rows of one age are all kept.
std::vector<const Record*> latest_of_each_label(std::span<const Record> records);

// What one node's records say of it today.
struct NodeState {
  RecordSummaries latest;
  // A record whose failure stands, though it may not be the latest: no later run has used its GPUs.
  const RecordSummary* standing_fault = nullptr;
  const RecordSummary* last_with_gpus = nullptr;  // Null if the node never measured a GPU.
  const RecordSummary* lost_gpus = nullptr;       // A later record that finds none of them.
};

NodeState state_of(const RecordSummaries& of_node);

// Whether the later record repeated what failed, on the same GPUs.
bool repeats(const RecordSummary& later, const RecordSummary& failed);

// One side of a comparison, after its records have been chosen.
struct Side {
  RecordSummaries records;
  SeriesSummaries runs;      // A node's runs; failing those its doctor's, and then its checks'.
  std::size_t left_out = 0;  // The records whose times that leaves out.
  // A failure that the latest runs do not show: of a check, a probe or a left-out doctor, a fault
  // that stands, or the loss of all GPUs.
  const RecordSummary* failed = nullptr;
};

Side side_of(const RecordSummaries& records);

// Side::failed for one node.
const RecordSummary* failure_beside_runs(const NodeState& state);

// What a node is judged by: the series of its latest run and check, and a failure that stands.
struct CurrentNode {
  NodeState state;
  SeriesSummaries runs;
  const RecordSummary* failed = nullptr;  // A record of any command whose failure stands.

  // Whether it has failed, though the rows of its latest records look well.
  bool has_hidden_failure() const;
};

// Several nodes, by name.
using CurrentNodes = std::map<std::string, CurrentNode>;

CurrentNode current_node(const RecordSummaries& records);

// A finding about a whole node that none of its records holds, since only its peers show it.
struct NodeFinding {
  std::string node;
  std::string_view id;
  std::string_view severity;
};

// The runs that tell a node's drivers and GPUs: those of its latest record that names a driver.
// Runs on a CPU count only where there is no other.
SeriesSummaries latest_driver_runs(const RecordSummaries& of_node);

}  // namespace gpulife
