#include "measure/supervisor/worker_report.hpp"

#include <algorithm>

#include "measure/lifecycle_tuning.hpp"
#include "support/text.hpp"

namespace gpulife {
namespace {

// Within what a record may hold, whatever a driver's timer said.
double from_billionths(const std::string& text) {
  return std::clamp(parse_number(text).value_or(0) / 1e9, 0.0, 1e12);
}

std::uint64_t whole_number(const std::string& text) {
  return static_cast<std::uint64_t>(std::max(0.0, parse_number(text).value_or(0)));
}

Observation observation_in(const Facts& facts) {
  Observation observation{.quantity = {fact(facts, "name"), whole_number(fact(facts, "bytes")),
                                       from_billionths(fact(facts, "gap"))},
                          .unit = fact(facts, "unit"),
                          .skipped = fact(facts, "skipped")};
  for (const auto& value : split_list(fact(facts, "values"), ' '))
    observation.values.push_back(from_billionths(value));
  return observation;
}

Reading reading_in(const Facts& facts) {
  return {from_billionths(fact(facts, "at")), parse_integer(fact(facts, "clock_mhz")),
          parse_integer(fact(facts, "performance_state")),
          split_list(fact(facts, "throttles"), '\n'), split_list(fact(facts, "processes"), '\n')};
}

void add_profile_entry(std::vector<ProfileEntry>& profile, const ReportItem& item) {
  const auto text = [&](const char* name) { return fact(item.facts, name); };
  ProfileEntry entry{text("step"),
                     item.kind,
                     text("name"),
                     text("where"),
                     text("caller"),
                     whole_number(text("request")),
                     whole_number(text("calls")),
                     from_billionths(text("nanoseconds"))};
  if (entry.kind != "call" || entry.seconds >= shortest_named_call) return profile.push_back(entry);
  const ProfileEntry none{.step = entry.step, .kind = "call", .name = "short system calls"};
  auto sum = std::ranges::find_if(profile, [&](const ProfileEntry& other) {
    return other.step == none.step && other.name == none.name;
  });
  if (sum == profile.end()) sum = profile.insert(sum, none);
  sum->calls += entry.calls;
  sum->seconds += entry.seconds;
}

}  // namespace

std::vector<ReportItem> report_items(const Fields& report) {
  std::vector<ReportItem> items{{"backend", {}}};
  for (const auto& [name, value] : report) {
    if (name == "#item") items.push_back({value, {}});
    if (!name.starts_with('#') && !value.empty()) items.back().facts[name] = value;
  }
  return items;
}

std::string reported(const Fields& report, std::string_view name) {
  const auto found = std::find_if(report.rbegin(), report.rend(),
                                  [&](const auto& field) { return field.first == name; });
  return found == report.rend() ? "" : found->second;
}

void add_reported_results(Sample& sample, const Fields& report) {
  for (const auto& item : report_items(report)) {
    const auto& [kind, facts] = item;
    if (facts.contains("nanoseconds")) add_profile_entry(sample.profile, item);
    if (kind == "observation") sample.probe.observations.push_back(observation_in(facts));
    if (kind == "reading") sample.probe.readings.push_back(reading_in(facts));
    if (kind == "metric")
      sample.metrics[fact(facts, "name")] = {from_billionths(fact(facts, "value")),
                                             fact(facts, "unit")};
  }
}

}  // namespace gpulife
