#include "record/text/series_text.hpp"

#include <fmt/core.h>

#include "record/facts/driver_version.hpp"
#include "record/facts/partitions.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

std::string api_and_platform(const SeriesKey& key) {
  auto title = backend_title(key.backend);
  if (title.empty()) return key.platform;
  if (key.platform.empty() || key.platform == title) return title;
  return fmt::format("{} on {}", title, key.platform);
}

}  // namespace

std::string backend_title(const std::string& backend) {
  // A traced process in which no call was seen has no API to name.
  if (backend == "none") return {};
  const auto title = api_named(backend).title;
  return title.empty() ? backend : std::string(title);
}

std::string device_count_text(const SeriesKey& key) {
  if (key.gpus == 0) return {};
  return counted(static_cast<std::size_t>(key.gpus), key.on_cpu ? "CPU device" : "GPU");
}

std::string series_name(const SeriesKey& key) {
  Strings parts{api_and_platform(key), device_count_text(key)};
  std::erase(parts, "");
  return parts.empty() ? key.condition.program : join(parts, ", ");
}

Strings condition_labels(const Condition& condition) {
  const Condition usual;
  Strings labels;
  if (condition.workload != usual.workload)
    labels.push_back(condition.workload +
                     (condition.program.empty() ? "" : " of " + condition.program));
  if (condition.device) labels.push_back(fmt::format("device {}", *condition.device));
  if (!condition.memory.empty()) labels.push_back(condition.memory + " memory");
  if (condition.numa_node) labels.push_back(fmt::format("on NUMA node {}", *condition.numa_node));
  if (condition.cache != usual.cache) labels.push_back(condition.cache + " cache");
  if (!condition.context.empty()) labels.push_back(condition.context + " contexts");
  if (condition.processes != 1) {
    labels.push_back(fmt::format("{} processes at once", condition.processes));
  }
  if (condition.buffer_bytes != usual.buffer_bytes && !is_probe(condition)) {
    labels.push_back(format_bytes(condition.buffer_bytes) + " buffer");
  }
  if (!condition.source.empty()) labels.push_back("source " + condition.source);
  if (!condition.build_options.empty()) labels.push_back("built with " + condition.build_options);
  if (!condition.hide) labels.emplace_back("no hiding");
  if (condition.held_open) labels.emplace_back("held open");
  if (!condition.alone.empty()) {
    labels.push_back(condition.alone.substr(condition.alone.rfind('/') + 1) + " alone");
  }
  for (const auto& [name, value] : condition.environment) {
    labels.push_back(value ? fmt::format("{}={}", name, *value) : name + " unset");
  }
  if (!condition.described.empty()) labels.push_back(condition.described);
  return labels;
}

std::string series_heading(const SeriesKey& key, const std::string& driver) {
  Strings parts{api_and_platform(key), key.device + (key.on_cpu ? " (CPU)" : ""),
                driver.empty() ? "" : "driver " + driver};
  for (auto& label : condition_labels(key.condition)) parts.push_back(std::move(label));
  std::erase(parts, "");
  return join(parts, ", ");
}

std::string device_count_text(const Series& series) { return device_count_text(key_of(series)); }
std::string series_name(const Series& series) { return series_name(key_of(series)); }
std::string series_heading(const Record& record, const Series& series) {
  return series_heading(key_of(series), driver_name(driver_of(record, series)));
}

Strings part_names() {
  Strings names;
  for (const Column column : all_columns) names.emplace_back(name_of(column));
  for (const Step step : all_steps) add_once(names, std::string(name_of(step)));
  return names;
}

std::string device_title(const Device& device) {
  const auto kind = is_partition(device) ? partition_kind(device) : "GPU";
  return fmt::format("{} {}{}", device.is_cpu() ? "CPU device" : kind, device.index,
                     device.pci.empty() ? "" : " (" + device.pci + ")");
}

}  // namespace gpulife
