#include "features/fleet/fleet_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/run_facts.hpp"
#include "support/sorting.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

using DistinguishingFacts = std::vector<const DistinguishingFact*>;

std::string difference_text(const DistinguishingFact& difference) {
  return fmt::format("{} {} (peers: {})", short_fact_title(difference.key),
                     values_text(difference.key, {difference.value}),
                     values_text(difference.key, {difference.usual}));
}

// Another driver shows in half a dozen facts, of which the first says it all.
Strings distinct_texts(const DistinguishingFacts& differences) {
  constexpr std::size_t most_told = 5;
  Strings texts;
  for (const auto* difference : differences) {
    const bool repeats_driver = differences[0]->key == driver_fact &&
                                difference != differences[0] &&
                                contains(difference->value, differences[0]->value) &&
                                contains(difference->usual, differences[0]->usual);
    if (!repeats_driver) texts.push_back(difference_text(*difference));
  }
  if (texts.size() > most_told + 1) {
    const auto rest = texts.size() - most_told;
    texts.resize(most_told);
    texts.push_back(counted(rest, "other difference"));
  }
  return texts;
}

std::string difference_sentence(const DistinguishingFacts& differences, const OddNodes& odd,
                                const std::string& adjective) {
  const auto& first = *differences.front();
  const bool several = first.nodes.size() > 1;
  const auto subject = several && first.nodes.size() == odd.nodes.size()
                           ? fmt::format("The {} {} nodes", first.nodes.size(), adjective)
                           : node_list(first.nodes);
  const auto facts = spoken_list(distinct_texts(differences));
  if (first.peers_with_it == 0)
    return fmt::format("{} {} with {}.", subject, several ? "are the only ones" : "is the only one",
                       facts);
  return fmt::format("{} {} {}, like only {} of {} that are not {}.", subject,
                     several ? "have" : "has", facts, first.peers_with_it,
                     counted(first.peers, "peer"), adjective);
}

void add_group_notes(const Group& group, Strings& notes) {
  if (group.members.size() < 2) return;
  if (group.kind->device.empty() && group.kind->from_table) {
    add_once(notes,
             "A table names no GPU model, so its machines are assumed to be alike. It has one "
             "figure each, so only large differences count.");
  }
  const std::pair<const Measure, Typical>* widest = nullptr;
  for (const auto& entry : group.typical) {
    const auto& typical = entry.second;
    if (!typical.hides_slow_nodes()) continue;
    if (widest == nullptr || typical.least_ratio > widest->second.least_ratio) widest = &entry;
  }
  if (widest == nullptr) return;
  const auto& [measure, typical] = *widest;
  notes.push_back(fmt::format(
      "{}: the nodes differ so much in {} (quartiles {} and {}) that only {} times the typical "
      "time counts as slow.",
      kind_heading(*group.kind), title_of(measure), format_duration(typical.lower_quartile),
      format_duration(typical.upper_quartile), format_factor(typical.least_ratio)));
}

void add_count(Strings& parts, std::size_t count, std::string_view what) {
  if (count > 0) parts.push_back(fmt::format("{} {}", count, what));
}

}  // namespace

Strings fleet_problems(const Fleet& fleet) {
  std::size_t with_fewer_gpus = 0;
  for (const auto& shortfall : fleet.shortfalls) with_fewer_gpus += shortfall.nodes.size();
  Strings parts;
  add_count(parts, fleet.failed.nodes.size(), "failed");
  add_count(parts, with_fewer_gpus, "with fewer GPUs");
  add_count(parts, fleet.contents.stray_nodes().size(), "with a stray driver");
  add_count(parts, fleet.contents.stale.size(), "stale");
  return parts;
}

std::string fleet_gaps(const Fleet& fleet) {
  std::string text;
  if (!fleet.missing.empty()) text += fmt::format("; {} missing", fleet.missing.size());
  if (!fleet.damage.empty())
    text += fmt::format("; {} skipped", counted(fleet.damage.size(), "damaged record"));
  return text;
}

Paragraph fleet_headline(const Fleet& fleet) {
  Strings parts;
  add_count(parts, fleet.slow.nodes.size(), "slow");
  add_count(parts, fleet.fast.nodes.size(), "unusually fast");
  if (parts.empty()) parts.emplace_back(fleet.has_peers() ? "no outlier" : "no two to compare");
  for (const auto& problem : fleet_problems(fleet)) parts.push_back(problem);
  const auto answer = fmt::format("{}: {}{}.", counted(fleet.nodes.size(), "node"),
                                  join(parts, ", "), fleet_gaps(fleet));
  const bool is_bad =
      !fleet.slow.nodes.empty() || !fleet.failed.nodes.empty() || !fleet.missing.empty();
  return Headline{.answer = answer, .is_bad = is_bad}.paragraph();
}

std::map<std::string, std::string> slow_device_sentences(const Fleet& fleet) {
  std::map<std::string, std::string> sentences;
  for (const auto& group : fleet.groups) {
    for (const auto& outlier : group.slow) {
      const auto& name = outlier.node();
      if (!outlier.devices.empty())
        sentences.try_emplace(name, name + ": " + slow_devices_text(outlier.devices) + ".");
    }
  }
  return sentences;
}

NodeStates shortfall_states(const Fleet& fleet) {
  NodeStates states;
  for (const auto& each : fleet.shortfalls) {
    states.push_back({"Fewer GPUs", each.nodes,
                      fmt::format("({}, where {} nodes with {} show {})", each.kind->gpus_in_node,
                                  each.usual_nodes, each.kind->device, each.usual_gpus)});
  }
  return states;
}

NodeStates fleet_states(const Fleet& fleet) {
  NodeStates states{{"Slow", fleet.slow.nodes},
                    {"Unusually fast", fleet.fast.nodes},
                    {"Failed", fleet.failed.nodes},
                    {"Missing", fleet.missing}};
  for (const auto& more : {shortfall_states(fleet), contents_states(fleet.contents)})
    states.insert(states.end(), more.begin(), more.end());
  return states;
}

Strings difference_sentences(const OddNodes& odd, const std::string& adjective) {
  std::map<std::pair<std::size_t, Strings>, DistinguishingFacts> by_nodes;
  for (const auto& difference : odd.differences)
    by_nodes[{difference.peers_with_it, difference.nodes}].push_back(&difference);
  std::vector<DistinguishingFacts> ordered;
  ordered.reserve(by_nodes.size());
  for (const auto& [nodes, differences] : by_nodes) ordered.push_back(differences);
  sort_descending_by(
      ordered, [](const DistinguishingFacts& differences) { return differences[0]->nodes.size(); });
  Strings sentences;
  for (const auto& differences : ordered)
    sentences.push_back(difference_sentence(differences, odd, adjective));
  return sentences;
}

Strings distinguishing_facts_of(const OddNodes& odd, const std::string& node) {
  Strings texts;
  for (const auto& difference : odd.differences) {
    if (std::ranges::binary_search(difference.nodes, node))
      texts.push_back(difference_text(difference));
  }
  return texts;
}

Strings fleet_notes(const Fleet& fleet) {
  Strings notes;
  const auto add = [&](const Strings& nodes, std::string_view what) {
    if (!nodes.empty()) notes.push_back(fmt::format("{}: {}.", what, node_list(nodes)));
  };
  add(fleet.without_peer,
      "Not compared, since no other node has times for the same GPU model and count");
  add(fleet.held,
      "Another process was on the GPU, so discovery, Setup, Exit and Total are not judged");
  Strings not_retested;
  for (const auto& [name, node] : fleet.nodes) {
    if (node.has_hidden_failure() && node.failed == node.state.standing_fault)
      not_retested.push_back(name);
  }
  add(not_retested, "An earlier failure stands until a later run has used that GPU");
  add(fleet.unexpected, "Not among the expected nodes");
  if (fleet.older_records > 0)
    notes.push_back(fmt::format("Only each node's latest record is judged, which leaves out {}.",
                                counted(fleet.older_records, "older one")));
  if (fleet.other_records > 0)
    notes.push_back(
        fmt::format("The times in {} of trace, probe or ab were left out. Show those separately.",
                    counted(fleet.other_records, "record")));
  for (const auto& group : fleet.groups) add_group_notes(group, notes);
  return notes;
}

}  // namespace gpulife
