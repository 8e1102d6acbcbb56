#include "record/facts/visible_gpus.hpp"

#include <algorithm>

#include "record/facts/vendor_names.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// An index or a UUID does. "-1", "none" and Slurm's "NoDevFiles" are ways to hide every GPU.
bool names_device(const std::string& entry) {
  return !entry.starts_with('-') && entry.find_first_of("0123456789-") != std::string::npos;
}

bool has_gpu(const Backend& backend) {
  return std::ranges::any_of(backend.platforms, [](const Platform& platform) {
    return !std::ranges::all_of(platform.devices, &Device::is_cpu);
  });
}

// Its library was loaded, and only then did it find no device.
bool is_driver_without_gpus(const Backend& backend) {
  const auto& survey = backend.survey;
  return api_named(backend.name).single_platform && survey.status == status::absent &&
         survey.failure && survey.failure->step == name_of(Step::discovery);
}

}  // namespace

std::optional<int> gpus_allowed(const Record& record) {
  std::optional<int> allowed;
  for (const auto& [name, value] : record.node.environment) {
    if (role_of_variable(name) != VariableRole::hides_devices || value.ends_with("all")) continue;
    const auto named = static_cast<int>(std::ranges::count_if(split_list(value), names_device));
    allowed = std::min(allowed.value_or(named), named);
  }
  return allowed;
}

std::optional<Series> series_of_missing_gpus(const Record& record) {
  const auto driver = std::ranges::find_if(record.backends, is_driver_without_gpus);
  if (driver == record.backends.end() || record.series.empty() ||
      !std::ranges::all_of(record.series, runs_on_cpu) ||
      std::ranges::any_of(record.backends, has_gpu) || gpus_allowed(record) == 0)
    return std::nullopt;
  return Series{
      .backend = driver->name, .stopped = stop_reason::failure, .samples = {driver->survey}};
}

}  // namespace gpulife
