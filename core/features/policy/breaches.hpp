#pragma once

#include "compare/comparison.hpp"
#include "compare/node_records.hpp"
#include "features/policy/policy.hpp"

// Holds nodes to a policy. `check`, `show` and `diff` all ask here.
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
std::string models_in(const SeriesSummaries& runs);

// Leaves out the runs on a CPU, unless there are no others.
SeriesSummaries gpu_runs(SeriesSummaries runs);

// A fact that a policy may require. A device's has a value for each way in which the GPUs differ.
Strings fact_values(const SeriesSummary& run, const std::string& name);

// Whether the run did the usual work, which is what a time limit is about.
bool is_plain_run(const SeriesSummary& run);

// How one node keeps the rules about its GPU count, drivers, facts and times.
struct NodeCompliance {
  std::string models;  // If it has lost its GPUs, those that it had.
  PolicyRules rules;   // For the node as a whole.
  Breaches breaches;
  bool without_group = false;  // The policy has groups, and none matches.
};

// `runs` are the node's current ones. Each is held to the rules for its own GPU model, and the
// newest that can tell decides. The GPU count is that of the newest record that can tell.
NodeCompliance judge_node(const Policy& policy, const std::string& node,
                          const RecordSummaries& records, const SeriesSummaries& runs);

// The rule that fails a node which has this finding; null if there is none.
const PolicyRule* failing_rule(const PolicyRules& rules, std::string_view finding_id);

// None if the policy sets no threshold. The result points into the policy.
std::optional<OwnThresholds> thresholds_of(const Policy& policy);

// How the nodes of some saved records keep a policy. It points into that policy.
struct Compliance {
  const Policy* policy = nullptr;
  Strings nodes;
  Breaches breaches;
  std::vector<const PolicyGroup*> unused_groups;  // They match none of the nodes.
  Strings without_group;  // The policy has groups, and none matches these nodes.

  // The rule with its place, or what every policy asks.
  std::string cited(const Breach& breach) const;
  // The nodes that are known to break a rule.
  Strings breaching_nodes() const;
  // The other nodes that are not known to keep every rule.
  Strings unproven_nodes() const;
  // Adds a breach if the time is slower by more than a threshold that the policy sets.
  void add_change(const Change& change);
};

// Each node as by judge_node(), and by its findings and the age of its records at the Unix time
// `now`. The nodes must be made of these records.
Compliance judge_nodes(const Policy& policy, const CurrentNodes& nodes,
                       const RecordSummaries& records, const std::vector<NodeFinding>& findings,
                       double now);

}  // namespace gpulife
