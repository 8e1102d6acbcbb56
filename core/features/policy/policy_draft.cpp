#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "features/policy/policy_tuning.hpp"
#include "features/policy/policy_view.hpp"
#include "support/clock.hpp"
#include "support/dates.hpp"
#include "support/error.hpp"
#include "support/host_ranges.hpp"

// Each group is drafted from all the runs that it will match, so the fleet keeps what is drafted.
namespace gpulife {
namespace {

constexpr std::size_t most_letters_of_nodes = 60;
constexpr const char* group_array = "group";

// The nodes that have each value of something.
template <class Value>
using NodesByValue = std::map<Value, std::set<std::string>>;

std::string few_nodes(const std::set<std::string>& nodes) {
  return host_ranges({nodes.begin(), nodes.end()}, most_letters_of_nodes);
}

// "550.1 on n07; 580.2 on n[01-06]"
std::string values_and_nodes(const NodesByValue<std::string>& by_value) {
  Strings parts;
  for (const auto& [value, nodes] : by_value) parts.push_back(value + " on " + few_nodes(nodes));
  return join(parts, "; ");
}

// Adds the commonest count to the model's group, and a group of its own for any other.
void draft_gpus(const SeriesSummaries& runs, TomlSection& group,
                std::vector<TomlSection>& exceptions) {
  std::map<std::string, const RecordSummary*> newest;
  for (const auto* run : runs) {
    if (run->record->gpus.value_or(0) == 0) continue;
    auto& known = newest.try_emplace(run->node(), run->record).first->second;
    if (run->record->start_time > known->start_time) known = run->record;
  }
  NodesByValue<int> by_count;
  for (const auto& [node, record] : newest) by_count[*record->gpus].insert(node);
  if (by_count.empty()) return;
  const int usual = std::ranges::max_element(by_count, {}, [](const auto& entry) {
                      return std::pair(entry.second.size(), entry.first);
                    })->first;
  group.settings.push_back({"A node must show at least so many GPUs.", "gpus", usual});
  for (const auto& [count, nodes] : by_count) {
    if (count == usual) continue;
    exceptions.push_back(
        {fmt::format("Most nodes with this model have {}.{}", counted(std::size_t(usual), "GPU"),
                     count < usual ? " If these have lost one, delete this group." : ""),
         {group.settings[0],
          {"", "nodes", host_ranges({nodes.begin(), nodes.end()})},
          {"", "gpus", count}},
         group_array});
  }
}

void draft_drivers(const SeriesSummaries& runs, TomlSection& group) {
  NodesByValue<std::string> by_driver;
  for (const auto* run : runs) {
    if (!run->driver.empty()) by_driver[run->driver].insert(run->node());
  }
  Strings drivers;
  for (const auto& entry : by_driver) drivers.push_back(entry.first);
  if (drivers.empty()) return;
  group.settings.push_back(
      {"Add a new driver here before you install it. \"580\" allows every 580.x." +
           (drivers.size() > 1 ? "\nIn use: " + values_and_nodes(by_driver) + "." : ""),
       "drivers", drivers});
}

// Only the facts that are a choice among a few settings, since versions change with each update.
void draft_facts(const SeriesSummaries& runs, TomlSection& group) {
  for (const auto& info : requirable_facts()) {
    if (info.choices.empty()) continue;
    const std::string name(info.name);
    NodesByValue<std::string> by_value;
    for (const auto* run : runs) {
      for (const auto& value : fact_values(*run, name)) by_value[value].insert(run->node());
    }
    if (by_value.empty()) continue;
    const auto value = by_value.begin()->first;
    // Nobody means to drain a node for turning persistence on.
    const bool is_wanted = name != fact_key::persistence || value == "on";
    if (by_value.size() == 1 && is_wanted && contains(split_list(info.choices), value)) {
      group.settings.push_back({"", "facts." + name, value});
    } else {
      group.settings.push_back(
          {fmt::format("No rule for facts.{}, which is {}.", name, values_and_nodes(by_value))});
    }
  }
}

void draft_limits(const SeriesSummaries& runs, TomlSection& group) {
  // A check uses all of a node's GPUs, and may find them idle. A run that did less says too little.
  const auto is_like_a_check = [](const SeriesSummary* run) {
    return is_plain_run(*run) && run->has_times() && !run->gpu_was_held &&
           (run->kind->gpus >= run->kind->gpus_in_node || run->kind->condition.device);
  };
  if (std::ranges::none_of(runs, is_like_a_check)) {
    group.settings.push_back({"No time limits, since no run used all GPUs of an idle node."});
    return;
  }
  std::string comment =
      "Twice the slowest time, or 250 ms more if that is larger. 'gpulife check' fails a node\n"
      "that takes longer twice in a row.";
  for (const Column column : {Column::setup, Column::cleanup, Column::total}) {
    double slowest = 0;
    for (const auto* run : runs) {
      const auto* level = is_plain_run(*run) ? run->level(column) : nullptr;
      if (level != nullptr) slowest = std::max(slowest, level->median);
    }
    if (slowest == 0) continue;
    const double limit = std::ceil(drafted_limit_margin.longest(slowest) * 10) / 10;
    group.settings.push_back({std::exchange(comment, ""), fmt::format("max.{}", name_of(column)),
                              fmt::format("{:.1f}s", limit)});
  }
}

TomlSection draft_general(std::size_t nodes, const SeriesSummaries& runs, const Strings& left_out,
                          double now) {
  TomlSection general{
      fmt::format("A first policy for gpulife, made on {} from the records of {}.\n"
                  "Read it, change it, and give it to check, show and diff with --policy FILE.\n"
                  "The manual's cluster.md explains each key.",
                  utc_timestamp(now).substr(0, sizeof "2026-01-31" - 1), counted(nodes, "node"))};
  if (!left_out.empty()) {
    general.comment += fmt::format("\nSlow and failed nodes were left out, and may breach it: {}.",
                                   host_ranges(left_out, most_letters_of_nodes));
  }
  double oldest = now;
  for (const auto* run : runs) oldest = std::min(oldest, run->record->start_time);
  // A record without a date has the time 0.
  if (oldest > 0) {
    const double days =
        std::max(least_drafted_days, std::ceil((now - oldest) / day_seconds) + drafted_spare_days);
    general.settings.push_back({"For show and diff: a node's newest record may be so old.",
                                "max_age", fmt::format("{:.0f}d", days)});
  }
  general.settings.push_back(
      {"For diff and histories, the smallest change that counts:\n"
       "threshold = {default = \"15%\", setup = \"10%\"}"});
  general.settings.push_back(
      {"Findings that fail a node, and warnings that are not shown:\n"
       "fail = [\"node-slow\"]\nmute = [\"gpu-busy\"]"});
  return general;
}

}  // namespace

std::vector<TomlSection> draft_policy(const CurrentNodes& all, const Strings& slow, double now) {
  SeriesSummaries sound;
  Strings left_out;
  for (const auto& [name, node] : all) {
    if (node.failed != nullptr || std::ranges::binary_search(slow, name)) {
      left_out.push_back(name);
    } else {
      for (const auto* run : gpu_runs(node.runs)) sound.push_back(run);
    }
  }
  // A name that is a part of another comes first, so that the other's group overrides it.
  std::set<std::pair<std::size_t, std::string>> models;
  for (const auto* run : sound) {
    if (!run->kind->device.empty()) models.emplace(run->kind->device.size(), run->kind->device);
  }
  if (models.empty()) {
    throw InputError(
        "a policy needs the record of a node that works and names its GPU model. Save one with "
        "'gpulife -o FILE'.");
  }
  std::vector sections{draft_general(all.size(), sound, left_out, now)};
  for (const auto& entry : models) {
    const auto& model = entry.second;
    auto runs = sound;
    std::erase_if(runs,
                  [&](const SeriesSummary* run) { return !is_of_model(run->kind->device, model); });
    const auto nodes = nodes_of(runs);
    TomlSection group{
        counted(nodes.size(), "node") + ": " + host_ranges(nodes, most_letters_of_nodes),
        {{"", "model", model}},
        group_array};
    std::vector<TomlSection> exceptions;
    draft_gpus(runs, group, exceptions);
    draft_facts(runs, group);
    draft_drivers(runs, group);
    draft_limits(runs, group);
    sections.push_back(group);
    sections.insert(sections.end(), exceptions.begin(), exceptions.end());
  }
  return sections;
}

}  // namespace gpulife
