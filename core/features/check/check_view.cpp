#include "features/check/check_view.hpp"

#include <fmt/core.h>

#include "compare/node_records.hpp"
#include "compare/summaries/summary.hpp"
#include "features/check/gpu_states.hpp"
#include "features/check/health_tuning.hpp"
#include "features/run/public.hpp"
#include "record/facts/partitions.hpp"
#include "record/text/series_text.hpp"
#include "support/host_ranges.hpp"
#include "support/unicode.hpp"
#include "support/units.hpp"

namespace gpulife {
namespace {

// A platform with partitions may have dozens of series, so those are summed up.
std::string what_passed(const Record& record) {
  Strings parts;
  const Series* previous = nullptr;
  std::vector<Device> devices;
  double seconds = 0;
  for (const auto& series : record.series) {
    const auto totals = values_of(series, Column::total);
    if (totals.empty() || !series.shows_node()) continue;
    if (previous == nullptr || !continues_platform(*previous, series)) {
      parts.emplace_back();
      devices.clear();
      seconds = 0;
    }
    previous = &series;
    devices.insert(devices.end(), series.devices.begin(), series.devices.end());
    seconds += totals.back();
    const auto name = series.condition.device || has_partitions(devices)
                          ? backend_title(series.backend) + ", " + partitions_text(devices)
                          : series_name(series);
    parts.back() = fmt::format("{} in {}", name, format_duration(seconds));
  }
  return join(parts, "; ");
}

std::string shortened(const std::string& text) {
  const auto shown = printable(text);
  const auto start = fitting_prefix(shown, health_tuning::longest_reason);
  return std::string(start) + (start.size() < shown.size() ? "..." : "");
}

// "CUDA GPUs 2-15"; empty if there is none.
std::string unproven_gpus(const Record& record) {
  Strings parts;
  Strings numbers;
  const auto platforms = judge_platforms(record);
  for (std::size_t at = 0; at < platforms.size(); ++at) {
    const auto& platform = platforms[at];
    for (const auto& gpu : platform.gpus) {
      if (gpu.state == GpuState::unproven) numbers.push_back(std::to_string(gpu.device->index));
    }
    const bool goes_on = at + 1 < platforms.size() &&
                         continues_platform(*platform.first_try, *platforms[at + 1].first_try);
    if (numbers.empty() || goes_on) continue;
    parts.push_back(fmt::format("{} {}{} {}", backend_title(platform.first_try->backend),
                                runs_on_cpu(*platform.first_try) ? "CPU device" : "GPU",
                                numbers.size() == 1 ? "" : "s",
                                replace_all(replace_all(host_ranges(numbers), "[", ""), "]", "")));
    numbers.clear();
  }
  return join(parts, ", ");
}

std::vector<MetricFamily> check_metrics(RecordSpan records) {
  MetricFamily passed{"check_passed",
                      "1 if every GPU is proven or busy and nothing is critical, else 0."};
  MetricFamily working{"check_working_gpus", "Devices that computed the right answer."};
  MetricFamily states{"check_gpu_state", "1 for the state that the check left this GPU in."};
  for (const auto* record : latest_of_each_label(records)) {
    if (record->kind != record_kind::check) continue;
    const auto labels = metric_labels(*record);
    passed.values[labels] = has_passed(health_of(*record)) ? 1 : 0;
    working.values[labels] = working_devices(*record);
    for (const auto& platform : judge_platforms(*record)) {
      const auto& series = *platform.first_try;
      const auto place =
          with_label(with_label(labels, "backend", series.backend), "platform", series.platform);
      for (const auto& gpu : platform.gpus) {
        const auto named = with_label(place, "gpu", std::to_string(gpu.device->index));
        states.values[with_label(with_label(named, "pci", gpu.device->pci), "state",
                                 name_of(gpu.state))] = 1;
      }
    }
  }
  return {std::move(passed), std::move(working), std::move(states)};
}

}  // namespace

Report with_check_metrics(Report report, std::span<const Record> records) {
  report.metrics = [records, others = std::move(report.metrics)] {
    auto all = check_metrics(records);
    for (auto& family : others()) all.push_back(std::move(family));
    return all;
  };
  return report;
}

std::string health_line(const Record& record) {
  const auto health = health_of(record);
  if (record.findings.empty() && health == NodeHealth::proven) {
    return "OK: " + shortened(what_passed(record)) +
           said_if_known(" ({})", fact(record.settings, setting_key::caller_repaired));
  }
  // A policy has muted the warning.
  if (record.findings.empty() && health == NodeHealth::all_busy) return "OK: every GPU is busy";
  auto line = health == NodeHealth::sick ? std::string("CRITICAL: ") : "WARNING: ";
  line += record.findings.empty() ? "nothing was checked" : shortened(record.findings[0].summary);
  if (record.findings.size() > 1)
    line += fmt::format(" (and {})", counted(record.findings.size() - 1, "more finding"));
  if (health == NodeHealth::sick || has_passed(health)) return line;
  const auto unproven = unproven_gpus(record);
  return line + (unproven.empty() ? "; no GPU is proven" : "; unproven: " + shortened(unproven));
}

Report check_report(const Record& record) {
  auto report = with_check_metrics(lifecycle_report({&record, 1}, {}), {&record, 1});
  report.document = [&] {
    return Document{Paragraph{.text = health_line(record), .verbatim = true}};
  };
  report.answer = record.findings.empty() ? nullptr : report.document;
  report.notes = nullptr;
  return report;
}

}  // namespace gpulife
