#pragma once

#include "compare/summaries/record_summary.hpp"

namespace gpulife {

// A fact that some odd nodes have, and their peers do not. It is a lead to why they are odd.
struct DistinguishingFact {
  FactKey key;
  std::string value;  // Empty if they lack the fact.
  std::string usual;  // The peers' commonest value, likewise.
  Strings nodes;      // Sorted.
  std::size_t peers_with_it = 0;
  std::size_t peers = 0;
};

// In the order of RunFacts, so the driver comes first.
std::vector<DistinguishingFact> distinguishing_facts(const SeriesSummaries& odd,
                                                     const SeriesSummaries& peers);

}  // namespace gpulife
