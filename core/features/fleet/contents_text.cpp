#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "features/fleet/fleet_text.hpp"
#include "support/dates.hpp"
#include "support/host_ranges.hpp"

namespace gpulife {
namespace {

constexpr std::size_t most_contents_lines = 6;
constexpr std::size_t letters_of_nodes = 60;

std::string day_of(const std::string& time) { return time.substr(0, sizeof "2026-01-31" - 1); }

std::string dates_text(const std::string& first, const std::string& last) {
  return day_of(first) + (day_of(first) == day_of(last) ? "" : " to " + day_of(last));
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
    lines.push_back(fmt::format("Driver {} ({}): {}", driver_name(driver),
                                counted(nodes.size(), "node"),
                                host_ranges(nodes, letters_of_nodes)));
  }
  if (shown < contents.drivers.size())
    lines.push_back("and " + counted(contents.drivers.size() - shown, "other driver"));
  return lines;
}

Troubles contents_troubles(const FleetContents& contents) {
  Troubles troubles;
  for (const auto& [model, stray, usual] : contents.strays) {
    const auto what =
        fmt::format("stray driver {}, where {} peers have {}", driver_name(stray.driver),
                    usual.nodes.size(), driver_name(usual.driver));
    for (const auto& node : stray.nodes) {
      troubles.push_back(
          {node, TroubleKind::stray_driver, what, "Check which of the two should be there."});
    }
  }
  for (const auto& node : contents.in_future) {
    troubles.push_back({node, TroubleKind::wrong_date,
                        "records dated in the future, up to " + day_of(contents.last),
                        "Check the clocks. Move away the records with a wrong date."});
  }
  for (const auto* record : contents.stale) {
    troubles.push_back(
        {record->node, TroubleKind::stale,
         fmt::format("stale, last measured {}, {} before the others", day_of(record->started),
                     age_text(contents.usual_time - record->start_time)),
         measure_again});
  }
  return troubles;
}

std::string contents_text(const FleetContents& contents) {
  constexpr std::size_t most_drivers = 3;
  Strings drivers;
  for (const auto& [driver, nodes] : contents.drivers) {
    drivers.push_back(driver_name(driver) + " on " + counted(nodes.size(), "node"));
  }
  drivers = with_rest_counted(drivers, most_drivers, "other driver");
  Strings parts;
  if (!contents.first.empty())
    parts.push_back("records from " + dates_text(contents.first, contents.last));
  if (!drivers.empty()) parts.push_back("driver " + spoken_list(drivers));
  return join(parts, "; ");
}

List contents_list(const FleetContents& contents, const Layout& layout) {
  if (layout.in_full()) return List{}.add(contents_lines(contents));
  const auto text = contents_text(contents);
  return text.empty() ? List() : List{}.add({capitalised(text) + "."});
}

}  // namespace gpulife
