#pragma once

#include <optional>
#include <string>
#include <vector>

#include "findings/rule.hpp"

namespace gpulife {

// Something that stands between a program and the driver, such as a preloaded library or a daemon
// that shares the GPU. The doctor tries without it if a user may, and the rules then blame it or
// not.
struct Layer {
  std::string name;           // "a preloaded library"
  std::string evidence;       // What shows that it is there, as a sentence.
  TrialKind trial;            // The kind of trial that goes without it.
  EnvironmentChanges bypass;  // Empty if a user cannot, or should not, go without it.
  Fix fix;
  bool suspect_untried = false;  // It often makes programs wait, so a hang points to it.
  Strings libraries;             // Its code, as a profile names it.
};

// Those before the GPUs of a series. One without devices stands for its whole API.
std::vector<Layer> layers_before(const Node& node, const Series& series);

// The layer that a hang, crash or error points to, with its fix. Nothing if none does.
std::optional<FindingDraft> layer_behind(const Evidence& evidence, const Fault& fault);

// For a rule: the time that the layer with this kind of trial costs, or is seen to take.
FindingDrafts slowed_by_layer(const Evidence& evidence, TrialKind trial);

// A line of evidence on the programs that poll the driver; empty if there are none.
std::string pollers_text(const Evidence& evidence);

}  // namespace gpulife
