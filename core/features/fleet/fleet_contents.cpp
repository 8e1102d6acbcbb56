#include "features/fleet/fleet_contents.hpp"

#include <algorithm>

#include "compare/drivers.hpp"
#include "features/fleet/fleet_tuning.hpp"
#include "support/dates.hpp"
#include "support/sorting.hpp"

namespace gpulife {
namespace {

using NodesByDriver = std::map<std::string, DriverUse>;  // By the driver's name.

void add_node(Strings& nodes, const std::string& name) {
  if (nodes.empty() || nodes.back() != name) nodes.push_back(name);
}

void add_use(NodesByDriver& uses, const DriverVersion& driver, const std::string& node) {
  auto& use = uses[driver_name(driver)];
  if (use.driver.module.empty()) use.driver = driver;
  add_node(use.nodes, node);
}

// A node that did not record its module is taken to have the usual one, and so is no stray for it.
NodesByDriver uses_among_peers(const SeriesSummaries& runs) {
  std::map<std::string, std::map<std::string, std::size_t>> modules_by_library;
  for (const auto* run : runs) {
    if (const auto driver = driver_of(*run); !driver.module.empty())
      ++modules_by_library[driver.library][driver.module];
  }
  NodesByDriver uses;
  for (const auto* run : runs) {
    auto driver = driver_of(*run);
    if (const auto& modules = modules_by_library[driver.library];
        driver.module.empty() && !modules.empty())
      driver.module = std::ranges::max_element(modules, {}, [](const auto& each) {
                        return each.second;
                      })->first;
    add_use(uses, driver, run->node());
  }
  return uses;
}

std::vector<DriverUse> by_use(const NodesByDriver& nodes_by_driver) {
  std::vector<DriverUse> uses;
  for (const auto& [name, use] : nodes_by_driver) uses.push_back(use);
  sort_descending_by(uses, [](const DriverUse& use) { return use.nodes.size(); });
  return uses;
}

// Two generations may need different drivers, so each model has its own usual one. The APIs of a
// model mostly tell the same, which is told once.
void add_strays(const std::string& model, const NodesByDriver& nodes, FleetContents& contents) {
  const auto uses = by_use(nodes);
  for (const auto& use : uses) {
    if (usual_times_as_common * use.nodes.size() > uses[0].nodes.size()) continue;
    const auto known = std::ranges::find_if(contents.strays, [&](const StrayDriver& each) {
      return each.model == model && !is_other_driver(each.stray.driver, use.driver);
    });
    if (known == contents.strays.end()) {
      contents.strays.push_back({model, use, uses[0]});
    } else {
      for (const auto& name : use.nodes) add_once(known->stray.nodes, name);
    }
  }
}

// The reports must not depend on the day on which they are read, so the other nodes set the date.
void find_stale(RecordSummaries latest, FleetContents& contents) {
  if (latest.empty()) return;
  drop_future_records(latest);
  sort_by(latest, &RecordSummary::start_time);
  const double rank = quantile_of_fleet_date * static_cast<double>(latest.size());
  contents.usual_time = latest[static_cast<std::size_t>(rank)]->start_time;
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

FleetContents contents_of(const std::map<std::string, RecordSummaries>& nodes) {
  FleetContents contents;
  find_dates(nodes, contents);
  const auto names = contents.stale_nodes();
  const std::set<std::string> stale(names.begin(), names.end());
  NodesByDriver all;
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, SeriesSummaries> alike;
  for (const auto& [name, own] : nodes) {
    for (const auto* run : latest_driver_runs(own)) {
      add_use(all, driver_of(*run), name);
      // What a stale node has today is not known.
      const auto& kind = *run->kind;
      if (!stale.contains(name) && !kind.device.empty())
        alike[{kind.device, kind.backend, kind.platform}].push_back(run);
    }
  }
  contents.drivers = by_use(all);
  for (const auto& [key, runs] : alike)
    add_strays(std::string(std::get<0>(key)), uses_among_peers(runs), contents);
  return contents;
}

}  // namespace gpulife
