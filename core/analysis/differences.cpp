#include "analysis/differences.hpp"

#include <algorithm>

#include "analysis/series_text.hpp"

namespace gpulife {
namespace {

// In the order in which they were first seen.
using NamedValues = std::vector<std::pair<std::string, std::string>>;

std::string fact_title(const std::string& name) {
  static const Facts titles{{"os", "OS"},
                            {"os_kernel", "OS kernel"},
                            {"cpu", "CPU"},
                            {"nvidia_module", "NVIDIA kernel module"},
                            {"amdgpu_module", "AMD kernel module"},
                            {"nvml_driver", "NVML's driver version"},
                            {"nvml_gpus", "GPUs in the node"},
                            {"api_version", "API version"}};
  return titles.contains(name) ? titles.at(name) : replace_all(name, "_", " ");
}

void add_device_values(const Series& series, NamedValues& values) {
  std::map<std::string, Strings> by_name;
  for (const auto& device : series.devices) {
    if (!device.uuid.empty()) add_once(by_name["UUID"], device.uuid);
    for (const auto& [name, value] : device.facts) {
      if (name != "other_process_ids") add_once(by_name[fact_title(name)], value);
    }
  }
  for (const auto& [name, seen] : by_name) values.emplace_back("device " + name, join(seen, ", "));
}

NamedValues circumstances_of(const Run& run) {
  const auto& series = *run.series;
  const auto& node = run.record->node;
  auto work = series.condition;
  work.environment.clear();
  NamedValues values{{"driver", series.driver},
                     {"machine", node.name},
                     {"backend", series.backend},
                     {"platform", series.platform},
                     {"device", device_model(series)},
                     {"device count", series.gpus == 0 ? "" : std::to_string(series.gpus)},
                     {"condition", join(condition_labels(work), ", ")},
                     {"source fingerprint", work.source_fingerprint},
                     {"hiding", series.hiding},
                     {"gpulife", run.record->tool_version}};
  for (const auto& [name, value] : node.facts) values.emplace_back(fact_title(name), value);
  for (const auto& [name, value] : series.facts) {
    values.emplace_back(backend_title(series.backend) + " " + fact_title(name), value);
  }
  add_device_values(series, values);
  auto environment = node.environment;
  apply_changes(environment, series.condition.environment);
  for (const auto& [name, value] : environment) {
    values.emplace_back("$" + name, value.empty() ? "\"\"" : value);
  }
  return values;
}

std::string values_seen(const std::vector<NamedValues>& runs, const std::string& name) {
  constexpr std::size_t most_listed = 4;
  Strings seen;
  for (const auto& run : runs) {
    const auto found = std::ranges::find(run, name, &NamedValues::value_type::first);
    const bool known = found != run.end() && !found->second.empty();
    add_once(seen, known ? found->second : (name.starts_with('$') ? "(unset)" : "-"));
  }
  std::ranges::sort(seen);
  if (seen.size() <= most_listed) return join(seen, " or ");
  return std::to_string(seen.size()) + " values, " + seen.front() + " to " + seen.back();
}

void add_differences(const Match& match, std::vector<Difference>& differences) {
  std::array<std::vector<NamedValues>, 2> sides;
  Strings names;
  bool facts_missing = false;  // A table, or a driver that never started, tells little.
  for (const bool is_new : {false, true}) {
    for (const auto& run : is_new ? match.new_runs : match.old_runs) {
      facts_missing |= run.record->is_table() || run.series->gpus == 0;
      auto& values = sides.at(is_new ? 1 : 0).emplace_back(circumstances_of(run));
      for (const auto& value : values) add_once(names, value.first);
    }
  }
  for (const auto& name : names) {
    const Difference difference{name, values_seen(sides[0], name), values_seen(sides[1], name)};
    const bool unknown = difference.old_value == "-" || difference.new_value == "-";
    const bool from_table =
        match.old_runs[0].record->is_table() || match.new_runs[0].record->is_table();
    if (difference.old_value == difference.new_value || (facts_missing && unknown) ||
        (from_table && name.starts_with('$'))) {
      continue;
    }
    if (std::ranges::count(differences, difference) == 0) differences.push_back(difference);
  }
}

}  // namespace

std::vector<Difference> differences_in(const std::vector<Match>& matches) {
  std::vector<Difference> differences;
  for (const auto& match : matches) {
    if (!match.new_runs.empty()) add_differences(match, differences);
  }
  return differences;
}

}  // namespace gpulife
