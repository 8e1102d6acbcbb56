#pragma once

#include "compare/node_records.hpp"

// What a set of records is, apart from its times: when they were taken, and with which drivers.
namespace gpulife {

// A node that misses two weekly collections is this far behind the others.
inline constexpr int stale_after_days = 10;

// A driver version, and the nodes whose latest record has it.
struct DriverUse {
  std::string driver;
  Strings nodes;
};

// Nodes with another driver than most nodes that have the same GPU model.
struct StrayDriver {
  std::string model;
  DriverUse stray;
  DriverUse usual;
};

// The dates and drivers of a fleet, or of one side of a rollout. It points into the store.
struct FleetContents {
  std::string first;  // Of the records' times, as in a record; empty if none has one.
  std::string last;
  std::vector<DriverUse> drivers;  // The commonest first.
  std::vector<StrayDriver> strays;
  RecordSummaries stale;  // The latest record of each node that is far behind the others.
  double usual_time = 0;  // Of the others' latest records.
  Strings in_future;      // The nodes with a record whose date has not come yet.

  Strings stale_nodes() const;
  Strings stray_nodes() const;
};

FleetContents contents_of(const std::map<std::string, RecordSummaries>& nodes);

// The runs that tell a node's drivers and GPUs: those of its latest record that names a driver.
// Runs on a CPU count only where there is no other.
Runs latest_driver_runs(const RecordSummaries& of_node);

}  // namespace gpulife
