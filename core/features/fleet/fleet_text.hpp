#pragma once

#include <string>

#include "features/fleet/fleet_view.hpp"

// A fleet in words, for every format.
namespace gpulife {

// "128 nodes: 3 slow, 1 failed, 2 missing."
Paragraph fleet_headline(const Fleet& fleet);

// "n023: GPU 5 ...", for each slow node in which only some GPUs are slow.
std::map<std::string, std::string> slow_device_sentences(const Fleet& fleet);

// "The 3 slow nodes are the only ones with persistence off (their peers: on)."
Strings difference_sentences(const OddNodes& odd, const std::string& adjective);

// "persistence off (peers: on)", for each difference that the node has.
Strings distinguishing_facts_of(const OddNodes& odd, const std::string& node);

// What was left out or could not be judged.
Strings fleet_notes(const Fleet& fleet);

// The nodes with fewer GPUs than their peers.
NodeStates shortfall_states(const Fleet& fleet);

// The nodes with a stray driver, a date in the future or stale records.
NodeStates contents_states(const FleetContents& contents);

// One side's dates, drivers and those states, each line after the side's name.
Strings side_lines(const std::string& side, const FleetContents& contents);

}  // namespace gpulife
