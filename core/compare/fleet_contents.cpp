#include "compare/fleet_contents.hpp"

#include <algorithm>

#include "support/dates.hpp"

namespace gpulife {
namespace {

using NodesByDriver = std::map<std::string, Strings>;

void add_node(Strings& nodes, const std::string& name) {
  if (nodes.empty() || nodes.back() != name) nodes.push_back(name);
}

std::vector<DriverUse> by_use(const NodesByDriver& nodes_by_driver) {
  std::vector<DriverUse> uses;
  for (const auto& [driver, nodes] : nodes_by_driver) uses.push_back({driver, nodes});
  std::ranges::stable_sort(uses, std::greater<>(),
                           [](const DriverUse& use) { return use.nodes.size(); });
  return uses;
}

// Two generations may need different drivers, so each model has its own usual one. The APIs of a
// model mostly tell the same, which is told once.
void add_strays(const std::string& model, const NodesByDriver& nodes, FleetContents& contents) {
  const auto uses = by_use(nodes);
  for (const auto& use : uses) {
    if (3 * use.nodes.size() > uses[0].nodes.size()) continue;
    const auto known = std::ranges::find_if(contents.strays, [&](const StrayDriver& each) {
      return each.model == model && each.stray.driver == use.driver;
    });
    if (known == contents.strays.end()) {
      contents.strays.push_back({model, use, uses[0]});
    } else {
      for (const auto& name : use.nodes) add_once(known->stray.nodes, name);
    }
  }
}

// The reports must not depend on the day on which they are read, so the other nodes set the date.
// It is the upper quartile: neither one wrong clock nor a stale half of the fleet moves that.
void find_stale(RecordSummaries latest, FleetContents& contents) {
  if (latest.empty()) return;
  drop_future_records(latest);
  std::ranges::stable_sort(latest, {}, &RecordSummary::start_time);
  contents.usual_time = latest[3 * latest.size() / 4]->start_time;
  for (const auto* record : latest) {
    if (contents.usual_time - record->start_time > stale_after_days * day_seconds)
      contents.stale.push_back(record);
  }
}

void find_dates(const std::map<std::string, RecordSummaries>& nodes, FleetContents& contents) {
  RecordSummaries latest;
  for (const auto& [name, own] : nodes) {
    const RecordSummary* newest = nullptr;
    for (const auto* record : own) {
      if (record->started.empty() || !record->times_node()) continue;
      if (newest == nullptr || record->recency() > newest->recency()) newest = record;
      if (record->in_future) add_node(contents.in_future, name);
      if (contents.first.empty() || record->started < contents.first)
        contents.first = record->started;
      if (record->started > contents.last) contents.last = record->started;
    }
    if (newest != nullptr) latest.push_back(newest);
  }
  find_stale(std::move(latest), contents);
}

}  // namespace

Strings FleetContents::stale_nodes() const {
  Strings names;
  for (const auto* record : stale) names.push_back(record->node);
  return names;
}

Strings FleetContents::stray_nodes() const {
  std::set<std::string> names;
  for (const auto& each : strays) names.insert(each.stray.nodes.begin(), each.stray.nodes.end());
  return {names.begin(), names.end()};
}

Runs latest_driver_runs(const RecordSummaries& of_node) {
  const auto names_driver = [](const Run& run) { return !run.driver.empty(); };
  const RecordSummary* latest = nullptr;
  for (const auto* record : of_node) {
    if (record->times_node() && (latest == nullptr || record->recency() >= latest->recency()) &&
        std::ranges::any_of(record->runs, names_driver))
      latest = record;
  }
  Runs runs;
  if (latest == nullptr) return runs;
  const bool only_cpu = latest->only_cpu();
  for (const auto& run : latest->runs) {
    if (names_driver(run) && (only_cpu || !run.kind->on_cpu)) runs.push_back(&run);
  }
  return runs;
}

FleetContents contents_of(const std::map<std::string, RecordSummaries>& nodes) {
  FleetContents contents;
  find_dates(nodes, contents);
  const auto names = contents.stale_nodes();
  const std::set<std::string> stale(names.begin(), names.end());
  NodesByDriver all;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, NodesByDriver> alike;
  for (const auto& [name, own] : nodes) {
    for (const auto* run : latest_driver_runs(own)) {
      add_node(all[run->driver], name);
      // What a stale node has today is not known.
      const auto& kind = *run->kind;
      if (!stale.contains(name) && !kind.device.empty())
        add_node(alike[{kind.device, kind.backend, kind.platform}][run->driver], name);
    }
  }
  contents.drivers = by_use(all);
  for (const auto& [key, uses] : alike) add_strays(std::string(std::get<0>(key)), uses, contents);
  return contents;
}

}  // namespace gpulife
