#include "features/fleet/rollout/rollout_export.hpp"

#include "features/diff/public.hpp"
#include "features/fleet/fleet_text.hpp"
#include "features/fleet/rollout/rollout_text.hpp"
#include "report/json_rows.hpp"
#include "support/host_ranges.hpp"

namespace gpulife {
namespace {

Json measure_change(const Judgement& judgement) {
  Json fields{{"measure", lower(title_of(judgement.measure))}};
  fields.update(change_fields(judgement));
  return fields;
}

Json node_fields(const NodeChange& change) {
  Json fields{
      {"node", change.node}, {"answer", name_of(change.answer)}, {"note", reason_for(change)}};
  add_bound(fields, change.bound);
  if (!change.largest) return fields;
  fields.update(kind_fields(*change.largest->kind));
  const auto largest = measure_change(change.largest->judgement);
  for (const char* key : {"measure", "old_s", "new_s", "ratio"}) fields[key] = largest[key];
  return fields;
}

Json model_fields(const Rollout& rollout, const ModelChange& model) {
  return {{"device", model.model},
          {"answer", model.answer ? name_of(*model.answer) : "not-tried"},
          {"tried", host_ranges(model.tried)},
          {"kept_driver", host_ranges(model.kept_driver)},
          {"only_old", host_ranges(model.only_old)},
          {"note", model_sentence(rollout, model)}};
}

}  // namespace

std::string rollout_json(const Rollout& rollout) {
  Json json{{"format", "gpulife-rollout/1"},
            {"answer", name_of(rollout.answer())},
            {"summary", rollout_headline(rollout).text},
            {"settled", rollout.is_settled()},
            {"threshold", rollout.criteria.threshold},
            {"min_delta_s", rollout.criteria.min_delta},
            {"nodes", Json::array()},
            {"groups", Json::array()},
            {"differences", Json::array()},
            {"only_old", rollout.only_old},
            {"only_new", rollout.only_new},
            {"damaged", rollout.damage},
            {"notes", rollout_notes(rollout)},
            {"models", Json::array()},
            {"kept_driver", rollout.kept_driver()},
            {"old", contents_fields(rollout.old_contents)},
            {"new", contents_fields(rollout.new_contents)}};
  for (const auto& model : rollout.models) json["models"].push_back(model_fields(rollout, model));
  for (const auto& change : rollout.nodes) json["nodes"].push_back(node_fields(change));
  for (const auto& group : rollout.groups) {
    auto& entry = json["groups"].emplace_back(kind_fields(group.kind()));
    const auto nodes = nodes_of(group.match.new_runs);
    entry.update(Json{{"nodes", host_ranges(nodes)},
                      {"count", nodes.size()},
                      {"measures", Json::array()},
                      {"kept_driver", rollout.node(nodes[0]).kept_driver}});
    for (const auto& judgement : group.judgements)
      entry["measures"].push_back(measure_change(judgement));
  }
  for (const auto& change : rollout.facts)
    json["differences"].push_back(fact_change_fields(change));
  return json_line(json);
}

Rows rollout_rows(const Rollout& rollout) {
  std::vector<Json> rows;
  const auto add_row = [&](const char* scope, const std::string& nodes,
                           const Json& fields) -> Json& {
    auto& row = rows.emplace_back(fields);
    row.update(Json{{"scope", scope}, {"nodes", nodes}});
    return row;
  };
  for (const auto& group : rollout.groups) {
    const auto nodes = host_ranges(nodes_of(group.match.new_runs));
    for (const auto& judgement : group.judgements)
      add_row("group", nodes, measure_change(judgement)).update(kind_fields(group.kind()));
  }
  for (const auto& change : rollout.nodes)
    add_row("node", change.node, node_fields(change))["verdict"] = name_of(change.answer);
  for (const auto& name : rollout.only_old) add_row("node", name, {{"verdict", "only-old"}});
  for (const auto& name : rollout.only_new) add_row("node", name, {{"verdict", "only-new"}});
  return rows_of(
      {"scope", "nodes", "backend", "platform", "device", "gpus", "gpus_in_node", "condition",
       "measure", "old_s", "new_s", "ratio", "ratio_low", "ratio_high", "verdict", "note"},
      rows);
}

}  // namespace gpulife
