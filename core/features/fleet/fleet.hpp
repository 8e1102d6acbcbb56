#pragma once

#include "features/fleet/distinguishing_facts.hpp"
#include "features/fleet/fleet_contents.hpp"
#include "features/fleet/outliers.hpp"

namespace gpulife {

// Nodes that are odd in one way, and the facts that set them apart from their peers.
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
  CurrentNodes nodes;
  std::vector<Group> groups;  // The commonest model first.
  OddNodes slow;
  OddNodes fast;
  OddNodes failed;
  Strings missing;
  Strings unexpected;
  Strings without_peer;
  Strings held;  // Another process was on the GPU.
  std::vector<Shortfall> shortfalls;
  std::size_t older_records = 0;
  std::size_t other_records = 0;  // Of probes, traces and `ab`, whose times are not compared.
  Strings damage;
  FleetContents contents;

  bool has_peers() const;
  bool hides_failure() const;  // See CurrentNode::has_hidden_failure.
};

// A finding that only a whole fleet can show, and the function that names the nodes with it.
struct FleetRule {
  const char* id;
  const char* severity;
  Strings (*nodes)(const Fleet&);
};

std::span<const FleetRule> fleet_rules();

std::vector<NodeFinding> findings_of(const Fleet& fleet);
// Only the critical findings of the nodes whose latest records look well.
std::vector<NodeFinding> hidden_failures_of(const Fleet& fleet);

// A node counts as an expected one with or without its domain.
Fleet survey_fleet(RecordSummaries records, const Strings& expected, Strings damage);

}  // namespace gpulife
