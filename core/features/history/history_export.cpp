#include "features/history/history_export.hpp"

#include <algorithm>
#include <utility>

#include "compare/drivers.hpp"
#include "features/diff/public.hpp"
#include "features/fleet/public.hpp"
#include "features/history/history_tuning.hpp"
#include "features/history/trend_text.hpp"
#include "support/host_ranges.hpp"
#include "support/parallel.hpp"

namespace gpulife {
namespace {

// One measure in one period. A verdict is null where there was nothing to compare with.
struct MeasureRow {
  const Json* measure = nullptr;
  double seconds = 0;
  const Judgement* step = nullptr;
  const Judgement* since_baseline = nullptr;
};

Json period_fields(const Trends& trends, const Period& period) {
  Json fields{{"machine", period.runs[0]->node()}};
  fields.update(key_fields(*period.runs[0]->kind));
  fields.update(Json{{name_of(trends.choice.by), period.name}, {"runs", period.runs.size()}});
  const auto driver = driver_of(period.runs);
  if (trends.choice.by == PeriodKind::driver && driver.halves_differ())
    fields["driver"] = driver.library;
  fields["kernel_module"] = driver.module.empty() ? Json() : Json(driver.module);
  return fields;
}

// A fleet has millions of rows, so what the rows of a period share is given apart, and only once.
void visit_periods(const Trends& trends, const History& history,
                   const std::function<void(Json, const std::vector<MeasureRow>&)>& visit) {
  const auto changes = judge_periods(history, trends.criteria);
  std::map<Measure, Json> names;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const auto& period = history.periods[at];
    std::vector<MeasureRow> rows;
    for (const auto& measure : measures_of(period.runs)) {
      const auto seconds = typical_seconds(period.runs, measure);
      if (!seconds) continue;
      const auto in = [&](const std::optional<SeriesComparison>& comparison) {
        return comparison ? judgement_of(comparison->judgements, measure) : nullptr;
      };
      auto& name = names[measure];
      if (name.is_null()) name = measure_fields(measure);
      rows.push_back({&name, *seconds, in(changes[at].step), in(changes[at].since_baseline)});
    }
    visit(period_fields(trends, period), rows);
  }
}

Json baseline_name(const History& history) {
  return history.baseline_period ? Json(history.periods[*history.baseline_period].name) : Json();
}

std::vector<Strings> period_cells(const Trends& trends, const History& history,
                                  const Strings& headings) {
  const auto first_own = std::ranges::find(headings, "measure") - headings.begin();
  const auto baseline = baseline_name(history);
  std::vector<Strings> all;
  visit_periods(trends, history, [&](Json period, const std::vector<MeasureRow>& rows) {
    period["baseline"] = baseline;
    const auto shared = rows_of(headings, {period}).cells.at(0);
    for (const auto& row : rows) {
      auto cell = all.emplace_back(shared).begin() + first_own;
      const auto put_verdict = [](auto at, const Judgement* change) {
        if (change == nullptr) return;
        at[0] = number_cell(change->ratio);
        at[1] = name_of(change->verdict);
      };
      for (const auto& name : *row.measure) *cell++ = name.get<std::string>();
      *cell++ = number_cell(row.seconds);
      put_verdict(cell, row.step);
      put_verdict(cell + 3, row.since_baseline);
    }
  });
  return all;
}

// Each object has a comma before it.
std::string period_objects(const Trends& trends, const History& history) {
  const auto baseline = baseline_name(history);
  Json own;  // Filling it in again is much quicker than making one for each row.
  const auto set_verdict = [&](const char* ratio, const char* verdict, const Judgement* change) {
    own[ratio] = change == nullptr ? Json() : Json(change->ratio);
    own[verdict] = change == nullptr ? Json() : Json(name_of(change->verdict));
  };
  std::string text;
  visit_periods(trends, history, [&](const Json& period, const std::vector<MeasureRow>& rows) {
    auto shared = "," + json_line(period);
    shared.replace(shared.rfind('}'), std::string::npos, ",");
    for (const auto& row : rows) {
      own.update(*row.measure);
      own["seconds"] = row.seconds;
      set_verdict("ratio", "verdict", row.step);
      own["baseline"] = baseline;
      set_verdict("baseline_ratio", "baseline_verdict", row.since_baseline);
      text.append(shared).append(json_line(own), 1).pop_back();
    }
  });
  return text;
}

Json trend_fields(const Trends& trends, const TrendChange& change) {
  const auto& judgement = change.judgement;
  const bool in_group = change.scope == TrendScope::node_in_group;
  Json fields{{"scope", change.scope == TrendScope::group ? "group" : "node"},
              {"nodes", host_ranges(change.nodes())}};
  fields.update(kind_fields(*change.kind));
  fields.update(measure_fields(judgement.measure));
  fields.update(Json{{"from", change.from},
                     {"to", change.to},
                     {"old_s", change.own_old_seconds()},
                     {"new_s", judgement.new_seconds},
                     {"expected_s", in_group ? Json(judgement.old_seconds) : Json()},
                     {"ratio", judgement.has_ratio() ? Json(judgement.ratio) : Json()},
                     {"verdict", name_of(judgement.verdict)},
                     {"began", change.began},
                     {"sudden", change.sudden},
                     {"lasts", change.lasts},
                     {"also_changed", Json::array()},
                     {"slow_gpus", device_list(change.devices)},
                     {"note", capitalised(trend_sentence(trends, change)) + " " +
                                  cause_sentences(trends, change)}});
  for (const auto& [period, fact] : change.facts) {
    fields["also_changed"].emplace_back(Json{{"period", period}}).update(fact_change_fields(fact));
  }
  return fields;
}

Json trend_group_fields(const GroupTrend& group) {
  Strings nodes;
  for (const auto* history : group.members) nodes.push_back(history->last_run().node());
  auto fields = kind_fields(*group.kind);
  fields.update(Json{{"nodes", host_ranges(nodes)},
                     {"count", nodes.size()},
                     {"baseline", group.periods.at(group.baseline_place).name},
                     {"periods", Json::array()}});
  for (const auto& [place, period] : group.periods) {
    const auto total = period.seconds.find(Column::total);
    fields["periods"].push_back(
        {{"period", period.name},
         {"driver", period.driver.library},
         {"kernel_module", period.driver.module.empty() ? Json() : Json(period.driver.module)},
         {"total_s", total == period.seconds.end() ? Json() : Json(total->second)}});
  }
  return fields;
}

}  // namespace

Rows history_rows(const Trends& trends, std::span<const History> listed) {
  Rows all{{"machine", "backend", "platform", "device", "gpus", "condition",
            name_of(trends.choice.by), "runs", "measure", "kind", "seconds", "ratio", "verdict",
            "baseline", "baseline_ratio", "baseline_verdict", "kernel_module"}};
  std::vector<std::vector<Strings>> parts(listed.size());
  in_parallel(listed.size(),
              [&](std::size_t i) { parts[i] = period_cells(trends, listed[i], all.headings); });
  for (auto& part : parts) std::ranges::move(part, std::back_inserter(all.cells));
  return all;
}

Rows trend_rows(const Trends& trends) {
  std::vector<Json> rows;
  for (const auto& group : trends.groups) {
    auto row = trend_group_fields(group);
    const auto periods = row["periods"];
    const auto baseline =
        std::distance(group.periods.begin(), group.periods.find(group.baseline_place));
    row.update(Json{{"scope", "typical"},
                    {"measure", "total"},
                    {"from", row["baseline"]},
                    {"to", periods.back()["period"]},
                    {"old_s", periods[static_cast<std::size_t>(baseline)]["total_s"]},
                    {"new_s", periods.back()["total_s"]}});
    rows.push_back(std::move(row));
  }
  for (const auto* change : trends.changes()) rows.push_back(trend_fields(trends, *change));
  return rows_of({"scope",     "nodes",   "backend", "platform", "device", "gpus",  "gpus_in_node",
                  "condition", "measure", "from",    "to",       "old_s",  "new_s", "expected_s",
                  "ratio",     "verdict", "began",   "sudden",   "lasts",  "note"},
                 rows);
}

std::string history_json(const Trends& trends) {
  Json json{{"format", "gpulife-history/1"},
            {"by", name_of(trends.choice.by)},
            {"summary", trend_headline(trends).text},
            {"changes", Json::array()},
            {"groups", Json::array()},
            {"failed", trends.fleet.failed.nodes},
            {"lost_devices", Json::array()},
            {"damaged", trends.fleet.damage},
            {"notes", trend_notes(trends)}};
  json.update(contents_fields(trends.fleet.contents));
  for (const auto* change : trends.changes())
    json["changes"].push_back(trend_fields(trends, *change));
  for (const auto& group : trends.groups) json["groups"].push_back(trend_group_fields(group));
  for (const auto& [node, match] : trends.losses) json["lost_devices"].push_back(node);
  return json_line(json);
}

void give_history_objects(const Trends& trends, std::span<const History> listed,
                          const TextSink& take) {
  bool is_first = true;
  while (!listed.empty()) {
    Strings parts(std::min(listed.size(), histories_at_a_time));
    in_parallel(parts.size(), [&](std::size_t i) { parts[i] = period_objects(trends, listed[i]); });
    for (const std::string_view part : parts) {
      if (!part.empty()) take(part.substr(std::exchange(is_first, false) ? 1 : 0));
    }
    listed = listed.subspan(parts.size());
  }
}

}  // namespace gpulife
