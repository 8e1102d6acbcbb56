#include "report/views/comparison/summary_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/text/failure_text.hpp"
#include "model/text/series_text.hpp"
#include "report/views/cells.hpp"

namespace gpulife {

std::string kind_heading(const SeriesKind& kind) {
  auto count = device_count_text(
      SeriesKey{.gpus = std::max(kind.gpus, kind.gpus_in_node), .on_cpu = kind.on_cpu});
  if (kind.gpus < kind.gpus_in_node) count = fmt::format("{} of {}", kind.gpus, count);
  const auto heading = with_commas(
      {series_name(SeriesKey{.backend = kind.backend, .platform = kind.platform}), kind.device,
       kind.gpus == 0 ? "" : count, join(condition_labels(kind.condition), ", "),
       kind.of_check ? "health check" : "",
       kind.repeat == 0 ? "" : fmt::format("series {} of its kind", kind.repeat + 1),
       kind.table.empty() ? "" : "Table " + kind.table});
  return heading.empty() ? "Tables" : heading;
}

std::string failure_text(const Failures& failures) {
  if (!failures) return {};
  return failure_text(*failures.first) +
         (failures.failed == failures.tried
              ? ""
              : fmt::format(" ({} of {} samples)", failures.failed, failures.tried));
}

std::string failure_with_backend(const Run& run) {
  const auto api = backend_title(run.kind->backend);
  return (api.empty() ? "" : api + ": ") + failure_text(*run.failures.first);
}

std::string failure_text(const RecordSummary& record) {
  for (const auto& run : record.runs) {
    if (run.failures && record.times_node()) return failure_with_backend(run);
  }
  if (const auto& finding = record.critical)
    return finding->summary.empty() ? finding->id : finding->summary;
  if (record.only_cpu() && !record.failed()) return "no GPU is found, only a CPU device";
  return record.interrupted ? "stopped before its first sample" : "nothing was measured";
}

std::string loss_text(const Loss& loss) {
  if (loss.failure != nullptr) return failure_text(*loss.failure);
  if (!loss.devices) return "the platform is no longer there";
  return "the driver now shows " + counted(static_cast<std::size_t>(*loss.devices), "device") +
         (loss.devices_before == 0 ? "" : fmt::format(" instead of {}", loss.devices_before));
}

std::string values_text(const FactKey& key, Strings values) {
  constexpr std::size_t most_listed = 4;
  if (values[0].empty()) {
    values[0] = absence_tells(key) ? "(none)" : "-";
    if (key.scope == FactScope::variable) values[0] = "(unset)";
    if (key.scope == FactScope::calls) values[0] = "0";
  }
  if (values.size() <= most_listed) return join(values, " or ");
  return fmt::format("{} values, {} to {}", values.size(), values.front(), values.back());
}

std::string old_text(const Difference& each) { return values_text(each.key, each.old_values); }
std::string new_text(const Difference& each) { return values_text(each.key, each.new_values); }

}  // namespace gpulife
