#include "report/row_choice.hpp"

#include <algorithm>

#include "record/series_key.hpp"
#include "support/host_ranges.hpp"

namespace gpulife {
namespace {

// A table has no list of devices, so its largest count has to stand for all of them.
int devices_beside(const Series& series, const Record& record) {
  int most = 0;
  for (const auto& other : record.series) {
    if (sweep_key(key_of(other)) == sweep_key(key_of(series)) &&
        runs_on_cpu(other) == runs_on_cpu(series))
      most = std::max(most, other.gpus);
  }
  const auto is_of_kind = [&](const Device& device) {
    return device.is_cpu() == runs_on_cpu(series);
  };
  for (const auto& backend : record.backends) {
    for (const auto& platform : backend.platforms) {
      if (backend.name != series.backend || platform.name != series.platform ||
          platform.driver != series.driver)
        continue;
      most = std::max(most, static_cast<int>(std::ranges::count_if(platform.devices, is_of_kind)));
    }
  }
  return most;
}

bool is_chosen(const Series& series, const Record& record, const RowChoice& choice) {
  if (!choice.backends.empty() && !series.backend.empty() &&
      !contains(choice.backends, series.backend))
    return false;
  // The doctor's trials and the probes are no rows of the table, and have their own counts.
  if (!choice.wants_count || series.gpus == 0 || !series.shows_node() || is_probe(series))
    return true;
  return choice.wants_count(series.gpus, devices_beside(series, record));
}

}  // namespace

bool RowChoice::wants_node(const std::string& name) const {
  return nodes.empty() || has_host(nodes, name);
}

bool RowChoice::apply_to(Record& record) const {
  if (!wants_node(record.node.name)) return false;
  if (record.series.empty() || (backends.empty() && !wants_count)) return true;
  // A trial names its baseline by position, so the positions are followed as series are removed.
  std::vector<std::optional<std::size_t>> places;
  std::vector<Series> kept;
  for (const auto& series : record.series) {
    const bool chosen = is_chosen(series, record, *this);
    places.push_back(chosen ? std::optional(kept.size()) : std::nullopt);
    if (chosen) kept.push_back(series);
  }
  for (auto& series : kept) {
    if (series.paired_with)
      series.paired_with =
          *series.paired_with < places.size() ? places[*series.paired_with] : std::nullopt;
  }
  record.series = std::move(kept);
  return std::ranges::any_of(record.series, &Series::shows_node);
}

}  // namespace gpulife
