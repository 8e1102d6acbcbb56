#include "features/diff/series_names.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "features/diff/change_view.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"

namespace gpulife {
namespace {

// The platform is named only where the API has several.
std::string api_text(const SeriesKind& kind, const Comparison& comparison) {
  const bool has_several = std::ranges::any_of(comparison.series, [&](const auto& other) {
    return other.kind().backend == kind.backend && other.kind().platform != kind.platform;
  });
  return series_name(
      SeriesKey{.backend = kind.backend, .platform = has_several ? kind.platform : ""});
}

}  // namespace

Strings side_names(const Comparison& comparison) {
  return comparison.driver_names.empty() ? side_names(comparison.criteria)
                                         : comparison.driver_names;
}

std::string with_new_side(const Comparison& comparison) {
  return comparison.criteria.paired ? "with " + side_names(comparison)[1] : "now";
}

Strings series_name_parts(const SeriesComparison& series, const Comparison& comparison) {
  const auto& kind = series.kind();
  const auto& match = series.match;
  // A table's row has nothing else to know it by.
  const bool by_name = kind.from_table && kind.backend.empty() && !match.new_runs.empty();
  Strings parts{by_name ? join(nodes_of({match.old_runs[0], match.new_runs[0]}), " to ")
                        : probed_node(*match.old_runs[0], comparison),
                api_text(kind, comparison),
                match.old_runs[0]->kind->device == kind.device ? kind.device : "",
                device_count_text(kind)};
  for (auto& label : work_labels(kind.condition)) parts.push_back(std::move(label));
  return parts;
}

std::string on_series(const Change& change, const Comparison& comparison) {
  if (comparison.series.size() == 1) return {};
  const auto& kind = *change.kind;
  const auto& run = *change.runs[0];
  const auto where = with_commas(
      {kind.from_table && kind.backend.empty() ? run.node() : probed_node(run, comparison),
       api_text(kind, comparison), device_count_text(kind)});
  const auto work = with_commas(work_labels(kind.condition));
  // A process that made no GPU call ran on nothing that could be named.
  if (where.empty()) return work.empty() ? "" : " in the " + work;
  return " on " + with_commas({where, work});
}

std::string evidence_text(const SeriesComparison& series, const Criteria& criteria) {
  const auto& match = series.match;
  if (series.judgements.empty()) return {};
  if (match.has_several_runs()) {
    return fmt::format("{} against {}", match.old_runs.size(),
                       counted(match.new_runs.size(), "run"));
  }
  const auto old_count = match.old_runs[0]->samples;
  const auto new_count = match.new_runs[0]->samples;
  if (criteria.paired) return counted(std::min(old_count, new_count), "pair");
  if (old_count == 1 && new_count == 1)
    return is_probe(series.kind().condition) ? "one process a side" : "single samples";
  return fmt::format("{} against {}", old_count, counted(new_count, "sample"));
}

std::string probed_node(const SeriesSummary& run, const Comparison& comparison) {
  return is_probe(run.kind->condition) && comparison.spans_nodes ? run.node() : "";
}

bool is_whole_time(const Measure& measure) {
  return measure == Measure(Column::total) ||
         (std::holds_alternative<StartMeasure>(measure) && !is_start_part(measure));
}

}  // namespace gpulife
