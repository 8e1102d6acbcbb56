#include "report/views/fleet/contents_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/views/fleet/fleet_text.hpp"
#include "support/dates.hpp"
#include "support/host_ranges.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_contents_lines = 6;
constexpr std::size_t letters_of_nodes = 60;

std::string dates_text(const std::string& first, const std::string& last) {
  const auto from = first.substr(0, 10);
  return last.starts_with(from) ? from : from + " to " + last.substr(0, 10);
}

std::string age_text(double seconds) {
  const auto days = static_cast<std::size_t>(std::lround(seconds / day_seconds));
  return days < 21 ? counted(days, "day") : counted((days + 3) / 7, "week");
}

}  // namespace

Strings contents_lines(const FleetContents& contents) {
  Strings lines;
  if (!contents.first.empty())
    lines.push_back("Records from " + dates_text(contents.first, contents.last));
  const auto shown = std::min(contents.drivers.size(), most_contents_lines);
  for (std::size_t i = 0; i < shown; ++i) {
    const auto& [driver, nodes] = contents.drivers[i];
    lines.push_back(fmt::format("Driver {} ({}): {}", driver, counted(nodes.size(), "node"),
                                host_ranges(nodes, letters_of_nodes)));
  }
  if (shown < contents.drivers.size())
    lines.push_back("and " + counted(contents.drivers.size() - shown, "other driver"));
  return lines;
}

Strings contents_warnings(const FleetContents& contents) {
  Strings lines;
  for (const auto& [model, stray, usual] : contents.strays) {
    lines.push_back(fmt::format("Stray driver: {} ({}, where {} nodes with {} have {})",
                                node_list(stray.nodes), stray.driver, usual.nodes.size(), model,
                                usual.driver));
  }
  if (!contents.in_future.empty()) {
    lines.push_back(fmt::format(
        "Dated in the future: {} (up to {}). Correct the clock, and delete those records.",
        node_list(contents.in_future), contents.last.substr(0, 10)));
  }
  if (contents.stale.empty()) return lines;
  const auto& oldest = *contents.stale.front();
  const auto dates = dates_text(oldest.started, contents.stale.back()->started);
  lines.push_back(fmt::format("Stale: {} (last measured {}, {}{} before the others)",
                              node_list(contents.stale_nodes()), dates,
                              contains(dates, " to ") ? "up to " : "",
                              age_text(contents.usual_time - oldest.start_time)));
  return lines;
}

Strings side_lines(const std::string& side, const FleetContents& contents) {
  auto parts = contents_lines(contents);
  for (auto& part : parts) part = lower(part.substr(0, 1)) + part.substr(1);
  Strings lines;
  if (!parts.empty()) lines.push_back(side + ": " + join(parts, "; "));
  for (const auto& warning : contents_warnings(contents))
    lines.push_back(fmt::format("{}: {}", side, warning));
  return lines;
}

}  // namespace gpulife
