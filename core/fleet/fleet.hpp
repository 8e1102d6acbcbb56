#pragma once

#include "compare/fleet_contents.hpp"
#include "fleet/distinguishing_facts.hpp"
#include "fleet/outliers.hpp"

namespace gpulife {

// What a fleet's report takes from one node: its latest run and its latest check.
struct FleetNode {
  NodeState state;
  Runs runs;
  const RecordSummary* failed = nullptr;  // A record of any command whose failure stands.

  // Whether it has failed, though the rows of its latest records look well.
  bool has_hidden_failure() const;
};

// Nodes that are odd in one way, and the facts that set them apart from their twins.
struct OddNodes {
  Strings nodes;
  std::vector<DistinguishingFact> differences;
};

// Nodes that show fewer GPUs than most with that model, and so are in a group of their own.
struct Shortfall {
  const SeriesKind* kind = nullptr;
  Strings nodes;
  int usual_gpus = 0;
  std::size_t usual_nodes = 0;
};

// What `show` finds among several nodes. It points into the store that holds their summaries.
struct Fleet {
  std::map<std::string, FleetNode> nodes;
  std::vector<Group> groups;  // The commonest model first.
  OddNodes slow;
  OddNodes fast;
  OddNodes failed;
  Strings missing;
  Strings unexpected;
  Strings without_twin;
  Strings held;  // Another process was on the GPU.
  std::vector<Shortfall> shortfalls;
  std::size_t older_records = 0;
  std::size_t other_records = 0;  // Of probes, traces and `ab`, whose times are not compared.
  Strings damage;
  FleetContents contents;

  bool has_twins() const;
  bool hides_failure() const;  // See FleetNode::has_hidden_failure.
};

inline constexpr const char* node_failed = "node-failed";

// A finding that only a view of the fleet gives, and the nodes that have it.
struct FleetFinding {
  const char* id;
  const char* severity;
  Strings nodes;
};

std::vector<FleetFinding> findings_of(const Fleet& fleet);

// A node counts as an expected one with or without its domain.
Fleet survey_fleet(RecordSummaries records, const Strings& expected, Strings damage);

}  // namespace gpulife
