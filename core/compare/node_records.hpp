#pragma once

#include "compare/summaries/record_summary.hpp"

// Which of a node's records speak for it. Fleets, rollouts, histories and policies all ask here.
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
  Runs runs;                 // A node's runs; failing those its doctor's, and then its checks'.
  std::size_t left_out = 0;  // The records whose times that leaves out.
  // A failure that the latest runs do not show: of a check, a probe or a left-out doctor, a fault
  // that stands, or the loss of all GPUs.
  const RecordSummary* failed = nullptr;
};

Side side_of(const RecordSummaries& records);

// Side::failed for one node.
const RecordSummary* failure_beside_runs(const NodeState& state);

}  // namespace gpulife
