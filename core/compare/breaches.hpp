#pragma once

#include "compare/node_records.hpp"
#include "model/policy.hpp"

// One node's runs against a policy. `check`, `show` and `diff` all ask here.
namespace gpulife {

// A rule that a node breaks, or of which its records cannot tell.
struct Breach {
  std::string node;
  const PolicyRule* rule = nullptr;  // Null for what every policy asks: that the node works.
  std::string found;                 // "the driver is 550.1"
  bool is_certain = true;            // Otherwise `found` says what is not known.
};

// The breaches of one node or of several.
using Breaches = std::vector<Breach>;

// The models of the runs' GPUs in one text, for the rules about a whole node.
std::string models_in(const Runs& runs);

// Leaves out the runs on a CPU, unless there are no others.
Runs gpu_runs(Runs runs);

// A fact that a policy may require. A device's has a value for each way in which the GPUs differ.
Strings fact_values(const Run& run, const std::string& name);

// Whether the run did the usual work, which is what a time limit is about.
bool is_plain_run(const Run& run);

// How one node keeps the rules about its GPU count, drivers, facts and times.
struct NodeJudgement {
  std::string models;  // If it has lost its GPUs, those that it had.
  PolicyRules rules;   // For the node as a whole.
  Breaches breaches;
  bool without_group = false;  // The policy has groups, and none matches.
};

// `runs` are the node's current ones. Each is held to the rules for its own GPU model, and the
// newest that can tell decides. The GPU count is that of the newest record that can tell.
NodeJudgement judge_node(const Policy& policy, const std::string& node,
                         const RecordSummaries& records, const Runs& runs);

// The rule that sets the threshold of these runs in this measure; null if `usual` holds. A step has
// its column's. Of several nodes' thresholds, the largest counts.
const PolicyRule* threshold_rule(const Policy* policy, const Runs& runs, const Measure& measure,
                                 double usual);

}  // namespace gpulife
