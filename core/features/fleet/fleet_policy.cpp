#include "features/fleet/fleet_policy.hpp"

#include "features/fleet/fleet.hpp"

namespace gpulife {

Compliance hold_to_policy(const Policy& policy, FleetInput& input, double now) {
  const auto fleet = survey_fleet(input.summaries, {}, {});
  auto compliance = judge_nodes(policy, fleet.nodes, input.summaries, findings_of(fleet), now);
  for (auto& record : input.records) {
    const auto node = fleet.nodes.find(record.node.name);
    const auto models = node == fleet.nodes.end() ? "" : models_in(node->second.runs);
    if (record.kind != record_kind::check)
      mute_findings(record, policy.rules_for(record.node.name, models));
  }
  return compliance;
}

void add_slowdowns(const Comparison& comparison, Compliance& compliance) {
  for (const auto& series : comparison.series) {
    if (const auto* largest = largest_change(series.judgements, Verdict::slower))
      compliance.add_change(series.change(*largest));
  }
}

void add_slowdowns(const Rollout& rollout, Compliance& compliance) {
  for (const auto& change : rollout.nodes) {
    if (change.largest) compliance.add_change(*change.largest);
  }
}

}  // namespace gpulife
