#include "compare/summaries/run_facts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/summaries/start_measures.hpp"
#include "record/text/series_text.hpp"

namespace gpulife {
namespace {

std::string warnings_in(const Record& record) {
  Strings ids;
  for (const auto& finding : record.findings) {
    if (finding.severity != severity::info) ids.push_back(finding.id);
  }
  return ids.empty() ? "none" : join(ids, ", ");
}

}  // namespace

RunFacts::RunFacts(const Record& record, const Series& series) {
  using enum FactScope;
  constexpr std::size_t usual_count = 64;
  facts_.reserve(usual_count);
  auto work = series.condition;
  work.environment.clear();
  add({driver_fact.scope, driver_fact.name, series.driver});
  add({run, "machine", record.node.name});
  add({run, "backend", series.backend});
  add({run, "platform", series.platform});
  add({run, "device", kept(device_model(series))});
  if (series.gpus != 0) add({run, "gpus", kept(std::to_string(series.gpus))});
  add({run, "condition", kept(join(condition_labels(work), ", "))});
  add({run, "source_fingerprint", series.condition.source_fingerprint});
  add({run, "hiding", series.hiding});
  add({run, "tool_version", record.tool_version});
  for (const auto& [name, value] : record.node.facts) add({node, name, value});
  for (const auto& [name, value] : series.facts) add({api, name, value, series.backend});
  add_devices(series.devices);
  add_environment(record, series);
  if (!series.condition.program.empty()) add_program(record, series);
  if (is_probe(series)) add({findings_fact.scope, findings_fact.name, kept(warnings_in(record))});
}

void RunFacts::add(const FactView& fact) {
  if (!fact.value.empty()) facts_.push_back(fact);
}

// One fact for each name, in the order of the names, which lists the devices' distinct values.
void RunFacts::add_devices(const std::vector<Device>& devices) {
  std::vector<FactView> found;
  if (!devices.empty()) found.reserve(2 * (devices.size() + devices[0].facts.size()));
  for (const auto& device : devices) {
    if (!device.uuid.empty()) found.push_back({FactScope::device, "UUID", device.uuid});
    // Most facts repeat the first device's, and need not be sorted.
    const auto& known = devices[0].facts;
    auto same = &device == devices.data() ? known.end() : known.begin();
    for (const auto& each : device.facts) {
      if (same == known.end() || *same++ != each)
        found.push_back({FactScope::device, each.first, each.second});
    }
  }
  std::ranges::stable_sort(found, {}, &FactView::name);
  for (auto first = found.begin(); first != found.end();) {
    auto fact = *first;
    auto next = first + 1;
    std::string others;
    for (; next != found.end() && next->name == fact.name; ++next) {
      if (std::find(first, next, *next) == next) others.append(", ").append(next->value);
    }
    if (!others.empty()) fact.value = kept(others.insert(0, fact.value));
    add(fact);
    first = next;
  }
}

void RunFacts::add_environment(const Record& record, const Series& series) {
  auto environment = record.node.environment;
  apply_changes(environment, series.condition.environment);
  for (const auto& [name, value] : environment)
    add({FactScope::variable, kept(name), kept(value.empty() ? "\"\"" : value)});
}

void RunFacts::add_program(const Record& record, const Series& series) {
  add({FactScope::run, "command",
       kept(fact(record.settings, series.side.empty() ? "command" : "command_" + series.side))});
  const auto until = fact(record.settings, setting_key::until);
  if (until != ready_event::exit) add({until_fact.scope, until_fact.name, kept(until)});
  for (const auto& [name, count] : call_counts(series)) {
    if (count != 0) add({FactScope::calls, kept(name), kept(fmt::format("{}", count))});
  }
}

std::string_view RunFacts::kept(std::string text) {
  return text.empty() ? std::string_view() : texts_.emplace_front(std::move(text));
}

}  // namespace gpulife
