#include "features/diff/ticket_view.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "compare/drivers.hpp"
#include "compare/summaries/run_facts.hpp"
#include "features/diff/comparison_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"

namespace gpulife {
namespace {

Strings heading_parts(const SeriesComparison& series, const Comparison& comparison) {
  auto parts = series_name_parts(series, comparison);
  // A vendor needs the platform's name even where there is only one.
  parts[1] =
      series_name(SeriesKey{.backend = series.kind().backend, .platform = series.kind().platform});
  parts.push_back(evidence_text(series, comparison.criteria));
  return parts;
}

// The parts of this series' heading that every series has, or else the others.
std::string chosen_parts(const SeriesComparison& series, const Comparison& comparison,
                         bool shared) {
  auto parts = heading_parts(series, comparison);
  std::erase_if(parts, [&](const std::string& part) {
    return shared != std::ranges::all_of(comparison.series, [&](const SeriesComparison& other) {
             return contains(heading_parts(other, comparison), part);
           });
  });
  return with_commas(parts);
}

Difference rounded(Difference change) {
  for (auto* values : {&change.old_values, &change.new_values}) {
    Strings distinct;
    for (const auto& value : *values) add_once(distinct, rounded_value(change.key, value));
    *values = distinct;
  }
  return change;
}

// Whether it says no more than the driver's change does, as the path of its library may.
bool repeats_driver(const Difference& change, const Comparison& comparison) {
  return std::ranges::any_of(comparison.differences, [&](const Difference& driver) {
    if (driver.key != driver_fact || change.key == driver_fact) return false;
    auto updated = change.old_values;
    for (auto& value : updated)
      value = replace_all(value, driver.old_values.back(), driver.new_values.back());
    return updated == change.new_values;
  });
}

// Null unless the halves of a driver differ on a side.
const KernelModule* module_of_unlike_halves(const Comparison& comparison) {
  for (const auto& series : comparison.series) {
    if (!unlike_halves_text(series.match).empty()) return driver_of(series.match.old_runs).kind;
  }
  return nullptr;
}

std::string ticket_title(const FactKey& key, const Comparison& comparison) {
  return key == driver_fact && module_of_unlike_halves(comparison) != nullptr
             ? "driver's library"
             : short_fact_title(key);
}

// The facts that a vendor asks for first, in that order.
const std::vector<FactKey>& system_facts() {
  using enum FactScope;
  static const std::vector<FactKey> keys{driver_fact,
                                         {device, fact_key::persistence},
                                         {device, "vbios"},
                                         {node, "os"},
                                         {node, fact_key::os_kernel},
                                         {node, "cpu"},
                                         {node, "architecture"},
                                         {run, "tool_version"}};
  return keys;
}

}  // namespace

std::string ticket_heading(const SeriesComparison& series, const Comparison& comparison) {
  const auto own = chosen_parts(series, comparison, false);
  return own.empty() && comparison.series.size() > 1 ? "usual" : own;
}

List changed_facts(const Comparison& comparison) {
  std::vector<std::pair<std::string, Strings>> titles_by_change;
  for (const auto& difference : comparison.differences) {
    const auto change = rounded(difference);
    if (change.old_values == change.new_values || repeats_driver(change, comparison) ||
        info_of(change.key).role == FactRole::names_node)
      continue;
    const auto text = old_text(change) + " \u2192 " + new_text(change);
    auto known = std::ranges::find(titles_by_change, text, [](auto& each) { return each.first; });
    if (known == titles_by_change.end()) known = titles_by_change.insert(known, {text, {}});
    add_once(known->second, ticket_title(change.key, comparison));
  }
  const auto sides = side_names(comparison);
  List list{.title = fmt::format("What changed ({} \u2192 {})", sides[0], sides[1])};
  for (const auto& [text, titles] : titles_by_change)
    list.items.push_back({join(titles, ", ") + ": " + text});
  if (list.items.empty()) list.items.push_back({"No recorded version or setting changed."});
  return list;
}

List unchanged_facts(const Comparison& comparison) {
  std::map<FactKey, std::set<std::string>> values;
  for (const auto& series : comparison.series) {
    for (const auto* each : series.match.old_runs[0]->facts) {
      for (const auto& value : values_on_both_sides(series.match, each->key))
        values[each->key].insert(value);
    }
  }
  for (auto& [key, seen] : values) {
    if (seen.contains("")) seen.clear();
  }
  for (const auto& difference : comparison.differences) {
    for (const auto& value : difference.old_values) values[difference.key].erase(value);
  }
  List list{.title = "On both sides"};
  const auto add = [&](const std::string& title, const std::string& text) {
    if (!text.empty()) list.items.push_back({title + ": " + text});
  };
  if (!comparison.series.empty())
    add("measured", chosen_parts(comparison.series[0], comparison, true));
  auto keys = system_facts();
  if (const auto* module = module_of_unlike_halves(comparison))
    keys.insert(keys.begin() + 1, {FactScope::node, std::string(module->fact)});
  for (const auto& key : keys)
    add(ticket_title(key, comparison), join(Strings(values[key].begin(), values[key].end()), "; "));
  Strings variables;
  for (const auto& [key, seen] : values) {
    if (key.scope == FactScope::variable && seen.size() == 1)
      variables.push_back(key.name + "=" + *seen.begin());
  }
  add("variables", join(variables, " "));
  return list;
}

}  // namespace gpulife
