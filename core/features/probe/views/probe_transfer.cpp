#include <fmt/core.h>

#include "features/probe/probe_tuning.hpp"
#include "features/probe/views/probe_sections.hpp"

namespace gpulife {
namespace {

constexpr std::array copy_names{observed::pageable_to_device, observed::pageable_to_host,
                                observed::pinned_to_device, observed::pinned_to_host};

std::string placement_label(const Series& series) {
  const auto node = series.condition.numa_node;
  if (!node) return series.condition.hide ? "unbound" : "all visible";
  const bool is_near = fact(series.devices[0].facts, fact_key::numa_node) == std::to_string(*node);
  return fmt::format("node {}{}", *node, is_near ? ", near" : "");
}

std::string pages_text(const Series& series) {
  Strings nodes;
  for (const auto& [node, share] : page_shares(series)) {
    if (share >= probe_tuning::least_shown_page_share) nodes.push_back(std::to_string(node));
  }
  return nodes.empty() ? "?" : join(nodes, "+");
}

Row transfer_row(const Record& record, const Series& series) {
  auto row = probed_row(record, series, {{placement_label(series)}});
  const auto sizes = timings_named(series, observed::pageable_to_device);
  if (sizes.empty()) return row;
  row.cells.push_back({pages_text(series)});
  const auto bytes = sizes.back().quantity.bytes;
  row.cells.push_back({format_bytes(bytes)});
  for (const char* name : copy_names) {
    const Timing copy{&series, {name, bytes}};
    row.cells.push_back({copy.median() > 0 ? bandwidth_text(copy) : "-"});
  }
  const double pinning = Timing{&series, {observed::pinning, bytes}}.median();
  row.cells.push_back({pinning > 0 ? format_duration(pinning) : "-"});
  row.cells.push_back({std::to_string(counted_samples(series))});
  return row;
}

std::string link_text(const Series& series) {
  const auto metric = [&](const char* name) { return metric_of(series, name).value_or(0); };
  if (metric(metric_key::link_generation) * metric(metric_key::link_width) == 0)
    return "PCIe link: not checked, because no device monitor reports it";
  return fmt::format("PCIe link under load: generation {} x{}, of a possible generation {} x{}",
                     metric(metric_key::link_generation), metric(metric_key::link_width),
                     metric(metric_key::best_link_generation), metric(metric_key::best_link_width));
}

void add_copy_bars(const Series& series, BarChart& chart) {
  for (const std::string kind : {"pageable", "pinned"}) {
    const auto in = timings_named(series, kind + " to device");
    const auto out = timings_named(series, kind + " to host");
    if (in.empty() || out.empty()) continue;
    chart.bars.push_back(
        {placement_label(series) + ", " + kind, {in.back().median(), out.back().median()}});
  }
}

}  // namespace

ProbeSection transfer_section(const Record& record) {
  auto table = table_of("Device", {"Placement"},
                        {"Pages on", "Size", "Pageable in", "Pageable out", "Pinned in",
                         "Pinned out", "Pinning", "n"});
  ProbeSection section;
  Document charts;
  for (const auto& transfers : probed_devices(record.series, workload::transfer)) {
    const auto& first = *transfers[0];
    BarChart chart{"A copy there and back: " + probed_title(first), {"to device", "to host"}};
    for (const auto* series : transfers) {
      table.rows.push_back(transfer_row(record, *series));
      add_copy_bars(*series, chart);
    }
    const auto pageable = timings_named(first, observed::pageable_to_device);
    const auto pinned = timings_named(first, observed::pinned_to_device);
    if (pageable.empty() || pinned.empty()) continue;
    charts.emplace_back(std::move(chart));
    if (!runs_on_cpu(first))
      table.rows.push_back(
          {probed_heading(record, first), {}, {link_text(first), "", Tone::faint}});
    if (!section.answer.empty()) continue;
    section.answer = fmt::format(
        "On {}, copies to the device reach {} from pinned memory, and {} from pageable memory.",
        probed_title(first), bandwidth_text(pinned.back()), bandwidth_text(pageable.back()));
  }
  if (table.rows.empty()) return {};
  section.blocks = {
      table, Paragraph{"Medians over n fresh processes. \"In\" is to the device, and \"out\" is to "
                       "the host. Other GPUs are hidden, except in the row \"all visible\".",
                       Tone::faint}};
  append(section.blocks, std::move(charts));
  return section;
}

}  // namespace gpulife
