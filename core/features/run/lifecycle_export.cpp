#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <map>

#include "compare/measure.hpp"
#include "compare/summaries/summary.hpp"
#include "features/run/lifecycle_view.hpp"
#include "record/facts/driver_version.hpp"
#include "record/facts/visible_gpus.hpp"
#include "record/json/spare_storage.hpp"
#include "record/tables/row_label.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "support/dates.hpp"

namespace gpulife {
namespace {

Strings csv_headings(bool steps) {
  Strings headings{"machine", "backend", "platform", "driver", "gpus"};
  for (const Column column : all_columns) headings.push_back(fmt::format("{}_s", name_of(column)));
  headings.insert(headings.end(), {"samples", "status", "device", "device_type", "cache",
                                   "condition", "hiding", "label", "started", "run_id", "failure"});
  if (steps) {
    for (const Step step : all_steps) headings.push_back(fmt::format("step_{}_s", name_of(step)));
  }
  // These come last, since scripts count the columns.
  headings.insert(headings.end(), {"first_build_s", "kernel_module"});
  return headings;
}

Strings csv_cells(const Record& record, const Series& series, bool steps) {
  Strings cells{record.node.name, series.backend, series.platform, series.driver,
                series.gpus == 0 ? "" : std::to_string(series.gpus)};
  for (const Column column : all_columns) cells.push_back(number_cell(median_of(series, column)));
  auto beside_cache = series.condition;
  beside_cache.cache = Condition().cache;
  const auto* failed = first_failure(series);
  cells.insert(cells.end(),
               {std::to_string(samples_behind(series)), status_of(series), device_model(series),
                series.devices.empty() ? "" : series.devices[0].type, series.condition.cache,
                join(condition_labels(beside_cache), ", "), series.hiding, record.label,
                record.started, record.run_id, failed == nullptr ? "" : failure_text(*failed)});
  if (steps) {
    for (const Step step : all_steps) cells.push_back(number_cell(median_of(series, step)));
  }
  cells.push_back(number_cell(median_of(series, FirstBuild{})));
  cells.push_back(driver_of(record, series).module);
  return cells;
}

// The format has no other column for what a row is, so the name says whatever could mislead.
std::string classic_name(const Record& record, const Series& series) {
  const bool one_of_several = std::ranges::count_if(record.series, is_lifecycle) > 1;
  return labelled_name(record.node.name, series, one_of_several);
}

std::string node_labels(const std::string& node, const RecordKind& kind) {
  return with_label(with_label("", "machine", node), "kind", kind.name());
}

// Without the driver's version, so that a graph goes on across an update.
std::string key_labels(std::string labels, const SeriesKey& key, const std::string& condition) {
  labels = with_label(with_label(labels, "backend", key.backend), "platform", key.platform);
  labels = with_label(labels, "gpus", key.gpus == 0 ? "" : std::to_string(key.gpus));
  return with_label(labels, "condition", condition);
}

std::string series_labels(const std::string& labels, const Series& series) {
  const auto key = key_of(series);
  return with_label(key_labels(labels, key, join(condition_labels(key.condition), ", ")), "side",
                    series.side);
}

class LifecycleMetrics {
 public:
  void add(const Record& record) {
    const auto labels = metric_labels(record);
    if (const auto time = parse_date(record.started)) started_.values[labels] = *time;
    for (const auto& finding : record.findings) add_finding(labels, finding.id, finding.severity);
    for (const auto& series : record.series) {
      if (is_lifecycle(series))
        add(series, driver_of(record, series), series_labels(labels, series));
    }
    if (const auto missing = series_of_missing_gpus(record))
      add(*missing, {}, series_labels(labels, *missing));
  }

  void add(const SummaryRow& row) {
    const auto labels =
        made_unique(key_labels(node_labels(row.name, record_kind::table), *row.kind, row.heading));
    succeeded_.values[labels] = 1;
    samples_.values[labels] = static_cast<double>(row.samples);
    identity_.values[with_label(labels, "device", row.kind->device)] = 1;
    for (const auto& [measure, seconds] : row.seconds) {
      if (const auto* column = std::get_if<Column>(&measure))
        columns_.values[with_label(labels, "column", name_of(*column))] = seconds;
      if (const auto* step = std::get_if<Step>(&measure))
        steps_.values[with_label(labels, "step", name_of(*step))] = seconds;
    }
  }

  void add_finding(const std::string& labels, std::string_view id, std::string_view level) {
    ++findings_.values[with_label(with_label(labels, "id", id), "severity", level)];
  }

  std::vector<MetricFamily> take() {
    std::vector<MetricFamily> all;
    for (auto* family : {&findings_, &started_, &succeeded_, &samples_, &columns_, &steps_,
                         &first_builds_, &first_builds_ok_, &identity_})
      all.push_back(std::move(*family));
    return all;
  }

 private:
  // Two versions of a platform may be installed side by side.
  std::string made_unique(const std::string& labels) {
    const int seen = ++times_seen_[labels];
    return seen == 1 ? labels : with_label(labels, "twin", std::to_string(seen));
  }

  void add(const Series& series, const DriverVersion& version, std::string labels) {
    labels = made_unique(labels);
    succeeded_.values[labels] = status_of(series) == status::ok ? 1 : 0;
    samples_.values[labels] = static_cast<double>(samples_behind(series));
    auto driver = with_label(labels, "driver", version.library);
    if (version.halves_differ()) driver = with_label(driver, "kernel_module", version.module);
    identity_.values[with_label(driver, "device", device_model(series))] = 1;
    for (const Column column : all_columns) {
      if (const auto seconds = median_of(series, column))
        columns_.values[with_label(labels, "column", name_of(column))] = *seconds;
    }
    for (const Step step : all_steps) {
      if (const auto seconds = median_of(series, step))
        steps_.values[with_label(labels, "step", name_of(step))] = *seconds;
    }
    const auto first_build = median_of(series, FirstBuild{});
    const bool failed = first_build_failure(series) != nullptr;
    if (first_build) first_builds_.values[labels] = *first_build;
    if (first_build || failed) first_builds_ok_.values[labels] = failed ? 0 : 1;
  }

  std::map<std::string, int> times_seen_;
  MetricFamily findings_{"findings", "Findings of this id and severity."};
  MetricFamily started_{"run_timestamp_seconds", "When the command started, in Unix time."};
  MetricFamily succeeded_{"series_ok", "1 if every sample worked, else 0."};
  MetricFamily samples_{"series_samples", "Samples behind the medians."};
  MetricFamily columns_{"column_seconds", "Median time of a column of the lifecycle table."};
  MetricFamily steps_{"step_seconds", "Median time of a step of the lifecycle."};
  MetricFamily first_builds_{"first_build_seconds", "Median time of a build with a cold cache."};
  MetricFamily first_builds_ok_{"first_build_ok", "1 if every first build worked, else 0."};
  MetricFamily identity_{"series_info", "The driver and device model that were measured."};
};

}  // namespace

Rows lifecycle_rows(RecordSpan records, bool steps) {
  Rows rows{csv_headings(steps)};
  for (const auto& record : records) {
    for (const auto& series : record.series) {
      if (is_lifecycle(series)) rows.cells.push_back(csv_cells(record, series, steps));
    }
  }
  return rows;
}

Rows published_rows(RecordSpan records, std::span<const SummaryRow> summaries) {
  Rows rows{{"Machine"}};
  for (const Column column : classic_columns) rows.headings.push_back(title_of(column));
  const auto add_row = [&](const std::string& name, const auto& seconds_in) {
    auto& cells = rows.cells.emplace_back(Strings{name});
    for (const Column column : classic_columns) {
      const std::optional<double> seconds = seconds_in(column);
      cells.push_back(seconds ? fmt::format("{:.6f}s", *seconds) : "");
    }
  };
  for (const auto& record : records) {
    for (const auto& series : record.series) {
      if (is_lifecycle(series))
        add_row(classic_name(record, series),
                [&](Column column) { return median_of(series, column); });
    }
  }
  for (const auto& row : summaries) {
    add_row(fmt::format("{} ({})", row.name, row.heading), [&](Column column) {
      return row.seconds.contains(column) ? std::optional(row.seconds.at(column)) : std::nullopt;
    });
  }
  return rows;
}

std::string metric_labels(const Record& record) {
  return with_label(node_labels(record.node.name, record.kind), "label", record.label);
}

std::vector<MetricFamily> lifecycle_metrics(RecordSpan records,
                                            std::span<const SummaryRow> summaries,
                                            std::span<const NodeFinding> findings) {
  LifecycleMetrics metrics;
  for (const auto* record : latest_of_each_label(records)) metrics.add(*record);
  for (const auto& row : summaries) metrics.add(row);
  for (const auto& each : findings)
    metrics.add_finding(node_labels(each.node, record_kind::fleet), each.id, each.severity);
  return metrics.take();
}

Record condensed(Record record, bool steps) {
  std::erase_if(record.node.facts, [](const auto& each) {
    return std::ranges::none_of(vendor_list(), [&](const VendorNames& vendor) {
      return vendor.kernel_module.fact == each.first;
    });
  });
  // A check's working GPUs are counted from the samples.
  if (record.kind == record_kind::check) return record;
  auto& spare = SpareStorage::of_this_thread();
  if (!series_of_missing_gpus(record)) {
    for (auto& backend : record.backends) spare.take_from(backend);
    record.backends.clear();
  }
  record.node = {record.node.name, std::move(record.node.facts)};
  for (auto& series : record.series) {
    Sample medians{.table = {.median_of = static_cast<int>(samples_behind(series))}};
    for (const Column column : all_columns) {
      if (const auto seconds = median_of(series, column))
        medians.table.column_seconds[column] = *seconds;
    }
    for (const Step step : all_steps) {
      if (const auto seconds = steps ? median_of(series, step) : std::nullopt)
        medians.seconds[step] = *seconds;
    }
    std::vector<Sample> kept;
    if (counted_samples(series) > 0) kept.push_back(std::move(medians));
    if (const auto* failed = first_failure(series)) kept.push_back(*failed);
    spare.take_from(series);
    series.samples = std::move(kept);
    for (auto& cold : series.first_build.samples) cold.worker = {};
  }
  return record;
}

}  // namespace gpulife
