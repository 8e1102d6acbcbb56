#include "features/fleet/fleet.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "support/parallel.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

using Names = std::set<std::string>;

std::vector<Group> groups_in(const Fleet& fleet) {
  std::map<const SeriesKind*, SeriesSummaries> by_kind;
  for (const auto& [name, node] : fleet.nodes) {
    for (const auto* run : node.runs) {
      if (run->has_times()) by_kind[run->kind].push_back(run);
    }
  }
  std::vector<Group> groups;
  groups.reserve(by_kind.size());
  for (auto& [kind, members] : by_kind) groups.push_back({kind, std::move(members)});
  in_parallel(groups.size(), [&](std::size_t i) { judge_group(groups[i]); });
  // By the size of a model's largest group, so that one failure does not reorder its series.
  std::map<std::string, std::size_t> largest;
  for (const auto& group : groups)
    largest[group.kind->device] = std::max(largest[group.kind->device], group.members.size());
  sort_with(groups, [&](const Group& one, const Group& other) {
    return std::tie(largest[other.kind->device], one.kind->device, *one.kind) <
           std::tie(largest[one.kind->device], other.kind->device, *other.kind);
  });
  return groups;
}

// The groups show much the same facts, which are told once.
void merge_differences(OddNodes& odd, const SeriesSummaries& members,
                       const SeriesSummaries& peers) {
  for (auto& difference : distinguishing_facts(members, peers)) {
    Names nodes(difference.nodes.begin(), difference.nodes.end());
    const auto known = std::ranges::find_if(odd.differences, [&](const DistinguishingFact& other) {
      return other.key == difference.key && other.value == difference.value &&
             other.usual == difference.usual;
    });
    if (known == odd.differences.end()) {
      odd.differences.push_back(std::move(difference));
      continue;
    }
    nodes.insert(known->nodes.begin(), known->nodes.end());
    known->nodes.assign(nodes.begin(), nodes.end());
    if (difference.peers_with_it <= known->peers_with_it) continue;
    known->peers_with_it = difference.peers_with_it;
    known->peers = difference.peers;
  }
}

SeriesSummaries ordinary_members(const Fleet& fleet, const Group& group, const Names& odd) {
  auto members = group.members;
  std::erase_if(members, [&](const SeriesSummary* run) {
    return odd.contains(run->node()) || fleet.nodes.at(run->node()).failed != nullptr;
  });
  return members;
}

OddNodes odd_nodes(const Fleet& fleet, std::vector<Outlier> Group::*which,
                   const Strings& left_out = {}) {
  Names names;
  for (const auto& group : fleet.groups) {
    for (const auto& outlier : group.*which) names.insert(outlier.node());
  }
  for (const auto& name : left_out) names.erase(name);
  OddNodes odd{{names.begin(), names.end()}};
  for (const auto& group : fleet.groups) {
    SeriesSummaries members;
    for (const auto& outlier : group.*which) {
      if (names.contains(outlier.node())) members.push_back(outlier.runs[0]);
    }
    if (!members.empty()) merge_differences(odd, members, ordinary_members(fleet, group, names));
  }
  return odd;
}

// A driver that never started has no model to tell its peers by, unless there is only one.
const Group* peers_of_failed(const SeriesKind& kind, const std::vector<Group>& groups) {
  const Group* found = nullptr;
  for (const auto& group : groups) {
    if (group.kind == &kind) return &group;
    if (kind.gpus != 0 || group.kind->backend != kind.backend || group.kind->on_cpu) continue;
    if (found != nullptr && found->kind->device != group.kind->device) return nullptr;
    if (found == nullptr || group.members.size() > found->members.size()) found = &group;
  }
  return found;
}

OddNodes failed_nodes(const Fleet& fleet) {
  OddNodes failed;
  std::map<const Group*, SeriesSummaries> by_peers;
  for (const auto& [name, node] : fleet.nodes) {
    if (node.failed != nullptr) failed.nodes.push_back(name);
    for (const auto* run : node.runs) {
      if (!run->failures) continue;
      if (const auto* peers = peers_of_failed(*run->kind, fleet.groups))
        by_peers[peers].push_back(run);
    }
  }
  for (const auto& [group, members] : by_peers)
    merge_differences(failed, members, ordinary_members(fleet, *group, {}));
  return failed;
}

std::vector<Shortfall> shortfalls_in(const std::vector<Group>& groups) {
  std::map<std::string, std::map<int, std::pair<const SeriesKind*, Names>>> by_model;
  for (const auto& group : groups) {
    if (group.kind->gpus_in_node == 0 || group.kind->on_cpu) continue;
    auto& [kind, names] = by_model[group.kind->device][group.kind->gpus_in_node];
    kind = group.kind;
    for (const auto* member : group.members) names.insert(member->node());
  }
  std::vector<Shortfall> shortfalls;
  for (const auto& [model, by_count] : by_model) {
    const auto size = [](const auto& entry) { return entry.second.second.size(); };
    const auto usual = std::ranges::max_element(by_count, {}, size);
    for (auto fewer = by_count.begin(); fewer != usual; ++fewer) {
      const auto& [kind, names] = fewer->second;
      if (usual_times_as_common * names.size() <= size(*usual))
        shortfalls.push_back({kind, {names.begin(), names.end()}, usual->first, size(*usual)});
    }
  }
  return shortfalls;
}

void find_unjudged(Fleet& fleet) {
  Names compared;
  Names held;
  for (const auto& group : fleet.groups) {
    for (const auto* member : group.members) {
      if (group.members.size() > 1) compared.insert(member->node());
      if (member->gpu_was_held) held.insert(member->node());
    }
  }
  for (const auto& [name, node] : fleet.nodes) {
    if (node.failed == nullptr && !compared.contains(name)) fleet.without_peer.push_back(name);
  }
  fleet.held.assign(held.begin(), held.end());
}

Strings absent_from(const Strings& wanted, const Strings& present) {
  const auto without_domain = [](const std::string& name) {
    return name.substr(0, name.find('.'));
  };
  const Names whole(present.begin(), present.end());
  Names shortened;
  for (const auto& name : present) shortened.insert(without_domain(name));
  auto absent = wanted;
  std::erase_if(absent, [&](const std::string& name) {
    return whole.contains(name) || shortened.contains(name) || whole.contains(without_domain(name));
  });
  return absent;
}

}  // namespace

std::span<const FleetRule> fleet_rules() {
  static constexpr std::array rules{
      FleetRule{"node-slow", severity::warning, [](const Fleet& all) { return all.slow.nodes; }},
      FleetRule{"node-failed", severity::critical,
                [](const Fleet& all) { return all.failed.nodes; }},
      FleetRule{"node-missing", severity::critical, [](const Fleet& all) { return all.missing; }},
      FleetRule{"node-stray-driver", severity::warning,
                [](const Fleet& all) { return all.contents.stray_nodes(); }},
      FleetRule{"node-stale", severity::warning,
                [](const Fleet& all) { return all.contents.stale_nodes(); }}};
  return rules;
}

std::vector<NodeFinding> findings_of(const Fleet& fleet) {
  std::vector<NodeFinding> findings;
  for (const auto& rule : fleet_rules()) {
    for (const auto& node : rule.nodes(fleet)) findings.push_back({node, rule.id, rule.severity});
  }
  return findings;
}

std::vector<NodeFinding> hidden_failures_of(const Fleet& fleet) {
  auto findings = findings_of(fleet);
  std::erase_if(findings, [&](const NodeFinding& each) {
    const auto node = fleet.nodes.find(each.node);
    return each.severity != severity::critical || node == fleet.nodes.end() ||
           !node->second.has_hidden_failure();
  });
  return findings;
}

bool Fleet::hides_failure() const {
  return std::ranges::any_of(nodes, [](auto& each) { return each.second.has_hidden_failure(); });
}

bool Fleet::has_peers() const {
  return std::ranges::any_of(groups, [](const Group& group) { return group.members.size() > 1; });
}

Fleet survey_fleet(RecordSummaries records, const Strings& expected, Strings damage) {
  Fleet fleet{.damage = std::move(damage)};
  fleet.other_records = records.size() - static_cast<std::size_t>(std::ranges::count_if(
                                             records, &RecordSummary::times_node));
  std::erase_if(records, [](auto* record) { return !traits_of(record->kind).describes_node; });
  const auto nodes = by_node(records);
  for (const auto& [name, own] : nodes) {
    const auto& node = fleet.nodes.emplace_hint(fleet.nodes.end(), name, current_node(own))->second;
    fleet.older_records += own.size() - node.state.latest.size();
  }
  fleet.groups = groups_in(fleet);
  // Each half writes its own members of the fleet, and reads none that the other writes.
  in_parallel(2, [&](std::size_t half) {
    if (half == 0) {
      fleet.slow = odd_nodes(fleet, &Group::slow);
      fleet.fast = odd_nodes(fleet, &Group::fast, fleet.slow.nodes);
      fleet.failed = failed_nodes(fleet);
    } else {
      fleet.contents = contents_of(nodes);
      fleet.shortfalls = shortfalls_in(fleet.groups);
      find_unjudged(fleet);
    }
  });
  if (expected.empty()) return fleet;
  Strings present;
  for (const auto& [name, node] : fleet.nodes) present.push_back(name);
  fleet.missing = absent_from(expected, present);
  fleet.unexpected = absent_from(present, expected);
  return fleet;
}

}  // namespace gpulife
