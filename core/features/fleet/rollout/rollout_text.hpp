#pragma once

#include <string>

#include "features/fleet/rollout/rollout.hpp"
#include "features/fleet/troubles_text.hpp"

// A rollout in words, for every format.
namespace gpulife {

// The answer, in one or two sentences.
Paragraph rollout_headline(const Rollout& rollout);

// Why the node has its answer; empty if nothing changed.
std::string reason_for(const NodeChange& change);

// The nodes that now fail, are slower or have no new record, and those that are odd on the new
// side.
Troubles rollout_troubles(const Rollout& rollout);

// The nodes that need nothing done: "Same (17): n[01-17]" and so on.
Strings rollout_states(const Rollout& rollout, const Layout& layout);

// "H100: regression. 3 of 32 nodes are worse", or that the model was not tried and why.
std::string model_sentence(const Rollout& rollout, const ModelChange& model);

// "H100: regression."
std::string model_answer(const ModelChange& model);

// "across 30 nodes", and whether those kept their driver.
std::string across_text(const Rollout& rollout, const SeriesSummaries& runs);

Strings rollout_notes(const Rollout& rollout);

}  // namespace gpulife
