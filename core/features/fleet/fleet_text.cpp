#include "features/fleet/fleet_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/run_facts.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"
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
DistinguishingFacts distinct(const DistinguishingFacts& differences) {
  DistinguishingFacts kept;
  for (const auto* difference : differences) {
    const bool repeats_driver = differences[0]->key == driver_fact &&
                                difference != differences[0] &&
                                contains(difference->value, differences[0]->value) &&
                                contains(difference->usual, differences[0]->usual);
    if (!repeats_driver) kept.push_back(difference);
  }
  return kept;
}

Strings first_texts(const DistinguishingFacts& differences, std::size_t most_told) {
  Strings texts;
  for (const auto* difference : differences) texts.push_back(difference_text(*difference));
  return with_rest_counted(texts, most_told, "other difference");
}

std::string difference_sentence(const DistinguishingFacts& differences, const OddNodes& odd,
                                const std::string& adjective) {
  const auto& first = *differences.front();
  const bool several = first.nodes.size() > 1;
  const auto subject = several && first.nodes.size() == odd.nodes.size()
                           ? fmt::format("The {} {} nodes", first.nodes.size(), adjective)
                           : node_list(first.nodes);
  constexpr std::size_t most_told = 5;
  const auto facts = spoken_list(first_texts(distinct(differences), most_told));
  if (first.peers_with_it == 0)
    return fmt::format("{} {} with {}.", subject, several ? "are the only ones" : "is the only one",
                       facts);
  return fmt::format("{} {} {}, like only {} of {} that are not {}.", subject,
                     several ? "have" : "has", facts, first.peers_with_it,
                     counted(first.peers, "peer"), adjective);
}

DistinguishingFacts differences_of(const OddNodes& odd, const std::string& node) {
  DistinguishingFacts own;
  for (const auto& difference : odd.differences) {
    if (std::ranges::binary_search(difference.nodes, node)) own.push_back(&difference);
  }
  return own;
}

// A stray driver is a trouble of its own, and is not told twice.
void add_cause(Trouble& trouble, const DistinguishingFacts& differences, const Strings& strays) {
  auto told = distinct(differences);
  if (!told.empty() && told[0]->key == driver_fact &&
      std::ranges::binary_search(strays, trouble.node))
    told.erase(told.begin());
  if (told.empty()) return;
  auto texts = first_texts(told, 1);
  if (const auto sharing = told[0]->peers_with_it; sharing > 0)
    texts[0].insert(texts[0].size() - 1, fmt::format(", except {}", sharing));
  trouble.cause += (trouble.cause.empty() ? "" : "; ") + spoken_list(texts);
  if (told.size() > texts.size()) told.resize(1);
  for (const auto* each : told) trouble.told_facts.push_back(each->key.name);
}

// A fact that sound peers have too, or that all of the node's GPUs share while only one is slow,
// is not enough to prescribe a fix.
std::string slow_node_advice(const Outlier& outlier, const DistinguishingFacts& differences) {
  for (const auto* each : differences) {
    auto fix = fix_for(each->key, each->value, outlier.judgement.measure);
    if (!fix.empty() && each->peers_with_it == 0 && outlier.devices.empty()) return fix;
  }
  return ask_doctor_there;
}

std::string outlier_text(const Outlier& outlier, bool slow, bool names_series) {
  const auto& times = outlier.judgement;
  const auto& kind = *outlier.kind;
  const auto series = with_commas({backend_title(kind.backend), device_count_text(kind),
                                   with_commas(condition_labels(kind.condition))});
  return fmt::format("{} in {}{}, {} against {} on peers", slow ? "slow" : "unusually fast",
                     title_of(times.measure),
                     names_series && !series.empty() ? " (" + series + ")" : "",
                     format_duration(times.new_seconds), format_duration(times.old_seconds));
}

void add_outliers(const Fleet& fleet, TroubleKind kind, Troubles& troubles) {
  const bool slow = kind == TroubleKind::slow;
  const auto strays = fleet.contents.stray_nodes();
  const auto sets = sets_of_like(worst_outliers(fleet, kind), changed_alike);
  for (std::size_t i = 0; i < sets.size(); ++i) {
    for (const auto* outlier : sets[i]) {
      const auto& name = outlier->node();
      const auto differences = differences_of(slow ? fleet.slow : fleet.fast, name);
      auto& trouble = troubles.emplace_back(
          Trouble{name, kind, outlier_text(*outlier, slow, fleet.nodes.at(name).runs.size() > 1),
                  slow ? slow_node_advice(*outlier, differences)
                       : "The peers may be slow, so run 'gpulife doctor' on one of them.",
                  slow_devices_text(outlier->devices), i, outlier->difference()});
      add_cause(trouble, differences, strays);
      if (trouble.cause.empty() && differences.empty())
        trouble.cause = "no recorded fact explains it";
    }
  }
}

void add_group_notes(const Group& group, Strings& notes) {
  if (group.members.size() < 2) return;
  if (group.kind->device.empty() && group.kind->from_table) {
    add_once(notes,
             "The table names no GPU model, so its machines are assumed to be alike. Each has one "
             "sample, so only large differences count.");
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

Troubles fleet_troubles(const Fleet& fleet) {
  auto troubles = contents_troubles(fleet.contents);
  const auto strays = fleet.contents.stray_nodes();
  for (const auto& name : fleet.failed.nodes) {
    auto& trouble = troubles.emplace_back(failure_trouble(*fleet.nodes.at(name).failed));
    add_cause(trouble, differences_of(fleet.failed, name), strays);
  }
  for (const auto& each : fleet.shortfalls) {
    const auto what = fmt::format("only {}, where {} nodes with {} have {}",
                                  counted(static_cast<std::size_t>(each.kind->gpus_in_node), "GPU"),
                                  each.usual_nodes, each.kind->device, each.usual_gpus);
    for (const auto& name : each.nodes)
      troubles.push_back({name, TroubleKind::fewer_gpus, what, ask_doctor_there});
  }
  for (const auto& name : fleet.missing) {
    troubles.push_back(
        {name, TroubleKind::missing, "missing, no record", "Check that gpulife ran there."});
  }
  add_outliers(fleet, TroubleKind::slow, troubles);
  add_outliers(fleet, TroubleKind::fast, troubles);
  return troubles;
}

std::vector<const Outlier*> worst_outliers(const Fleet& fleet, TroubleKind kind) {
  const bool slow = kind == TroubleKind::slow;
  std::vector<const Outlier*> all;
  for (const auto& group : fleet.groups) {
    for (const auto& outlier : slow ? group.slow : group.fast) all.push_back(&outlier);
  }
  sort_descending_by(all, &Outlier::difference);
  const auto& nodes = (slow ? fleet.slow : fleet.fast).nodes;
  std::set<std::string_view> waiting(nodes.begin(), nodes.end());
  std::vector<const Outlier*> worst;
  for (const auto* outlier : all) {
    if (waiting.erase(outlier->node()) > 0) worst.push_back(outlier);
  }
  return worst;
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
  for (const auto* difference : differences_of(odd, node))
    texts.push_back(difference_text(*difference));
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
  add(not_retested, "Still counted as failed, since no later run has used the GPU that failed");
  add(fleet.unexpected, "Not among the expected nodes");
  if (fleet.older_records > 0)
    notes.push_back(fmt::format("Only each node's latest record counts, and not {}.",
                                counted(fleet.older_records, "older record")));
  if (fleet.other_records > 0)
    notes.push_back(
        fmt::format("The times in {} of trace, probe or ab were left out. Show those separately.",
                    counted(fleet.other_records, "record")));
  for (const auto& group : fleet.groups) add_group_notes(group, notes);
  return notes;
}

}  // namespace gpulife
