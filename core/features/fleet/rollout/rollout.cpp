#include "features/fleet/rollout/rollout.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <functional>

#include "compare/drivers.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "support/parallel.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

// One node's records on both sides.
struct NodeSides {
  const RecordSummaries* before = nullptr;
  const RecordSummaries* after = nullptr;
  std::string model;
};

// One kind of series on all nodes, as the nodes' own comparisons will match it.
using MatchesByKind = std::map<SeriesKind, std::vector<Match>>;

MatchesByKind matches_by_kind(const std::vector<NodeSides>& nodes, Rollout& rollout) {
  std::vector<Matching> matchings(nodes.size());
  in_parallel(nodes.size(), [&](std::size_t i) {
    matchings[i] = match_series(side_of(*nodes[i].before), side_of(*nodes[i].after));
  });
  MatchesByKind by_kind;
  for (auto& matching : matchings) {
    for (auto& match : matching.matches) {
      const auto any = [&](auto test) {
        return std::pair(std::ranges::any_of(match.old_runs, test),
                         std::ranges::any_of(match.new_runs, test));
      };
      if (!match.same_work || any(&SeriesSummary::has_times) != std::pair(true, true)) continue;
      if (const auto [held_before, held_after] = any(&SeriesSummary::gpu_was_held);
          held_before != held_after) {
        rollout.held.push_back(match.new_runs[0]->node());
      } else {
        by_kind[*match.new_runs[0]->kind].push_back(std::move(match));
      }
    }
  }
  return by_kind;
}

NodeChange change_of(const Comparison& comparison, const RecordSummary& latest) {
  NodeChange change{latest.node, comparison.answer(), comparison.checks, comparison.failed};
  if (comparison.series.empty())
    change.failure_change = std::max(change.failure_change, FailureChange::no_times);
  change.is_settled = comparison.is_settled();
  change.bound = comparison.bound();
  change.lacks_first_build = !backends_without_first_build(comparison.series).empty();
  for (const auto& series : comparison.series) {
    change.had_failures |= series.old_failures || series.new_failures;
    if (series.failure_change <= change.failure_change) continue;
    const auto& runs = series.match.new_runs;
    const auto failed = std::ranges::find_if(
        runs, [](const SeriesSummary* run) { return run->failures.failed > 0; });
    change.failure_change = series.failure_change;
    change.failed_run = failed == runs.end() ? nullptr : *failed;
    change.loss = series.match.loss;
    change.failed_kind = &series.kind();
  }
  if (change.failed == nullptr && latest.failed()) change.failed = &latest;
  if (answer_of(change.failure_change) == change.answer) return change;
  change.failure_change = FailureChange::works;
  for (const Verdict verdict : {Verdict::inconclusive, Verdict::faster, Verdict::slower}) {
    if (auto largest = largest_change(comparison.series, verdict))
      change.largest = std::make_shared<Change>(std::move(*largest));
  }
  return change;
}

// What the nodes show together in one kind of series.
struct GroupsOfKind {
  const std::vector<Match>* matches = nullptr;
  std::vector<SeriesComparison> groups;
  PeerNoise noise;
};

// Nodes that kept their driver would hide what a new one did to a few of their peers.
void compare_kind(GroupsOfKind& kind, std::size_t kinds, const Rollout& rollout) {
  const auto& matches = *kind.matches;
  const auto kept = [&](const Match& match) {
    return rollout.node(match.new_runs[0]->node()).kept_driver;
  };
  auto whole = compare_peers(matches, rollout.criteria, kinds, &kind.noise);
  if (std::ranges::all_of(matches, kept) || std::ranges::none_of(matches, kept)) {
    kind.groups.push_back(std::move(whole));
    return;
  }
  std::array<std::vector<Match>, 2> parts;
  for (const auto& match : matches) parts.at(kept(match) ? 1 : 0).push_back(match);
  for (const auto& part : parts) {
    if (part.size() > 1) kind.groups.push_back(compare_peers(part, rollout.criteria, kinds));
  }
}

PeerNoise compare_groups(const std::vector<NodeSides>& nodes, Rollout& rollout) {
  const auto by_kind = matches_by_kind(nodes, rollout);
  std::vector<GroupsOfKind> kinds;
  for (const auto& [kind, matches] : by_kind) {
    if (matches.size() > 1) kinds.push_back({&matches});
  }
  in_parallel(kinds.size(),
              [&](std::size_t i) { compare_kind(kinds[i], by_kind.size(), rollout); });
  PeerNoise peers;
  for (auto& kind : kinds) {
    std::ranges::move(kind.groups, std::back_inserter(rollout.groups));
    peers.merge(kind.noise);
  }
  return peers;
}

// The model comes from the series with the most devices, which names both models if a node has two.
std::string model_of(const RecordSummaries& of_node) {
  const SeriesKind* widest = nullptr;
  for (const auto* record : of_node) {
    for (const auto& run : record->runs) {
      if (widest == nullptr || std::pair(!run.kind->on_cpu && run.kind->gpus > 0, run.kind->gpus) >
                                   std::pair(!widest->on_cpu && widest->gpus > 0, widest->gpus))
        widest = run.kind;
    }
  }
  return widest == nullptr ? "" : widest->device;
}

void mark_kept_drivers(const std::vector<NodeSides>& nodes, Rollout& rollout) {
  const auto drivers_of = [](const RecordSummaries& of_node) {
    std::vector<DriverVersion> drivers;
    for (const auto* run : latest_driver_runs(of_node)) drivers.push_back(driver_of(*run));
    return drivers;
  };
  const auto includes = [](const auto& drivers, const auto& part) {
    return std::ranges::none_of(part, [&](const DriverVersion& one) {
      return std::ranges::all_of(
          drivers, [&](const DriverVersion& other) { return is_other_driver(one, other); });
    });
  };
  std::vector<std::size_t> kept;
  bool any_changed = false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const auto before = drivers_of(*nodes[i].before);
    const auto after = drivers_of(*nodes[i].after);
    if (before.empty() || after.empty()) continue;
    // One side may have measured fewer APIs.
    if (includes(before, after) || includes(after, before)) {
      kept.push_back(i);
    } else {
      any_changed = true;
    }
  }
  for (const auto i : kept) rollout.nodes[i].kept_driver = any_changed;
  // The few nodes on which a driver is tried first have not strayed.
  const auto names = rollout.kept_driver();
  std::erase_if(rollout.new_contents.strays, [&](const StrayDriver& each) {
    return std::ranges::any_of(each.usual.nodes, [&](const std::string& node) {
      return std::ranges::binary_search(names, node);
    });
  });
}

// `nodes` is a range of NodeChange.
template <class Nodes>
Answer answer_among(Nodes&& nodes, const std::vector<SeriesComparison>& groups) {
  auto of_nodes = Answer::same;
  double count = 0;
  double gaps = 0;
  for (const NodeChange& change : nodes) {
    of_nodes = std::max(of_nodes, change.answer);
    ++count;
    gaps += change.answer == Answer::inconclusive && !change.largest ? 1 : 0;
  }
  auto across = groups.empty() || gaps > most_share_without_times * count ? Answer::inconclusive
                                                                          : Answer::same;
  for (const auto& group : groups) across = std::max(across, group.answer());
  // Among many nodes some always stray, and a few nodes prove little together: either view that
  // shows no change settles it.
  const auto worst = std::max(of_nodes, across);
  return worst == Answer::inconclusive ? std::min(of_nodes, across) : worst;
}

void judge_models(std::map<std::string, ModelChange>& models, Rollout& rollout) {
  for (auto& [name, model] : models) {
    model.model = name;
    for (const auto& group : rollout.groups) {
      const auto is_tried = [&tried = model.tried](const SeriesSummary* run) {
        return std::ranges::binary_search(tried, run->node());
      };
      if (std::ranges::all_of(group.match.new_runs, is_tried)) model.groups.push_back(group);
    }
    std::vector<std::reference_wrapper<const NodeChange>> tried;
    for (const auto& node : model.tried) tried.emplace_back(rollout.node(node));
    if (!tried.empty()) model.answer = answer_among(tried, model.groups);
    rollout.models.push_back(std::move(model));
  }
  sort_descending_by(rollout.models, &ModelChange::answer);
}

}  // namespace

Strings Rollout::nodes_with(Answer wanted) const {
  Strings names;
  for (const auto& change : nodes) {
    if (change.answer == wanted) names.push_back(change.node);
  }
  return names;
}

const NodeChange& Rollout::node(const std::string& name) const {
  return *std::ranges::lower_bound(nodes, name, {}, &NodeChange::node);
}

Strings Rollout::kept_driver() const {
  Strings names;
  for (const auto& change : nodes) {
    if (change.kept_driver) names.push_back(change.node);
  }
  return names;
}

std::vector<const Change*> Rollout::changes() const {
  std::vector<const Change*> all;
  for (const auto& each : nodes) {
    if (each.largest) all.push_back(each.largest.get());
  }
  sort_descending_by(all, [](const Change* change) {
    return std::pair(answer_of(change->judgement.verdict), std::abs(change->judgement.delta()));
  });
  return all;
}

const Change* Rollout::largest_in_single_samples() const {
  const Change* largest = nullptr;
  double most_seconds = criteria.min_delta;
  for (const auto& each : nodes) {
    if (!each.largest || each.largest->judgement.cause != InconclusiveCause::single_sample)
      continue;
    const auto& times = each.largest->judgement;
    const double seconds = std::abs(times.new_seconds - times.old_seconds);
    if (seconds <= std::max(most_seconds, criteria.threshold * times.old_seconds)) continue;
    most_seconds = seconds;
    largest = each.largest.get();
  }
  return largest;
}

Answer Rollout::answer() const {
  auto answer = answer_among(nodes, groups);
  if (std::ranges::none_of(nodes, &NodeChange::kept_driver)) return answer;
  // The nodes that kept their driver must not vouch for the new one.
  for (const auto& model : models) answer = std::max(answer, model.answer.value_or(Answer::same));
  return answer;
}

bool Rollout::is_settled() const {
  return answer() != Answer::inconclusive &&
         (std::ranges::all_of(nodes, &NodeChange::is_settled) ||
          (!groups.empty() && std::ranges::all_of(groups, &SeriesComparison::is_settled)));
}

Rollout compare_fleets(const RecordSummaries& before, const RecordSummaries& after,
                       const Criteria& criteria) {
  Rollout rollout{.criteria = criteria};
  const auto old_nodes = by_node(before);
  const auto new_nodes = by_node(after);
  rollout.old_contents = contents_of(old_nodes);
  rollout.new_contents = contents_of(new_nodes);
  std::vector<NodeSides> nodes;
  Strings names;
  std::map<std::string, ModelChange> models;
  for (const auto& [name, records] : old_nodes) {
    const auto model = model_of(records);
    if (const auto later = new_nodes.find(name); later != new_nodes.end()) {
      nodes.push_back({&records, &later->second, model.empty() ? model_of(later->second) : model});
      rollout.nodes.push_back({name});
      names.push_back(name);
    } else {
      rollout.only_old.push_back(name);
      models[model].only_old.push_back(name);
    }
  }
  for (const auto& [name, records] : new_nodes) {
    if (!old_nodes.contains(name)) rollout.only_new.push_back(name);
  }
  mark_kept_drivers(nodes, rollout);
  const auto peers = compare_groups(nodes, rollout);
  std::vector<std::vector<Difference>> differences(nodes.size());
  std::vector<std::vector<Match>> latest_runs(nodes.size());
  std::atomic<std::size_t> left_out = 0;
  in_parallel(nodes.size(), [&](std::size_t i) {
    auto comparison = compare(*nodes[i].before, *nodes[i].after, criteria, peers);
    const bool kept_driver = rollout.nodes[i].kept_driver;
    rollout.nodes[i] = change_of(comparison, *latest_records(*nodes[i].after)[0]);
    rollout.nodes[i].kept_driver = kept_driver;
    rollout.nodes[i].judged_by_peers = std::ranges::any_of(
        comparison.series, [&](const auto& series) { return peers.contains(&series.kind()); });
    for (const auto& series : comparison.series) {
      const auto& match = series.match;
      if (!match.new_runs.empty())
        latest_runs[i].push_back({{&latest_run(match.old_runs)}, {&latest_run(match.new_runs)}});
    }
    differences[i] = fleet_differences(std::move(comparison.differences));
    left_out += comparison.left_out;
  });
  rollout.left_out = left_out;
  rollout.facts = commonest_first(differences, names);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    std::ranges::move(latest_runs[i], std::back_inserter(rollout.latest_runs));
    auto& model = models[nodes[i].model];
    (rollout.nodes[i].kept_driver ? model.kept_driver : model.tried).push_back(names[i]);
  }
  judge_models(models, rollout);
  return rollout;
}

}  // namespace gpulife
