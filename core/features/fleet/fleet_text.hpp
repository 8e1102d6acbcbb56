#pragma once

#include <string>

#include "features/fleet/fleet_view.hpp"
#include "features/fleet/troubles_text.hpp"

// A fleet in words, for every format.
namespace gpulife {

// "128 nodes: 3 slow, 1 failed, 2 missing."
Paragraph fleet_headline(const Fleet& fleet);

// "The 3 slow nodes are the only ones with persistence off (their peers: on)."
Strings difference_sentences(const OddNodes& odd, const std::string& adjective);

// "persistence off (peers: on)", for each difference that the node has.
Strings distinguishing_facts_of(const OddNodes& odd, const std::string& node);

// Each slow or each fast node, in the series where it differs most. The worst comes first.
std::vector<const Outlier*> worst_outliers(const Fleet& fleet, TroubleKind kind);

// What was left out or could not be judged.
Strings fleet_notes(const Fleet& fleet);

// "records from 2026-01-06; driver 550.1 on 62 nodes"; empty if neither is known.
std::string contents_text(const FleetContents& contents);

}  // namespace gpulife
