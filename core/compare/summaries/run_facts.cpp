#include "compare/summaries/run_facts.hpp"

#include <fmt/core.h>

#include "compare/summaries/start_measures.hpp"
#include "record/text/series_text.hpp"

namespace gpulife {
namespace {

std::map<std::string, Strings> device_values(const Series& series) {
  std::map<std::string, Strings> by_name;
  for (const auto& device : series.devices) {
    if (!device.uuid.empty()) add_once(by_name["UUID"], device.uuid);
    for (const auto& [name, value] : device.facts) add_once(by_name[name], value);
  }
  return by_name;
}

std::string warnings_in(const Record& record) {
  Strings ids;
  for (const auto& finding : record.findings) {
    if (finding.severity != severity::info) ids.push_back(finding.id);
  }
  return ids.empty() ? "none" : join(ids, ", ");
}

}  // namespace

std::vector<Fact> run_facts(const Record& record, const Series& series) {
  using enum FactScope;
  std::vector<Fact> facts;
  facts.reserve(64);
  const auto add = [&](FactKey key, std::string value) {
    if (!value.empty()) facts.push_back({std::move(key), std::move(value)});
  };
  auto work = series.condition;
  work.environment.clear();
  add(driver_fact, series.driver);
  add({run, "machine"}, record.node.name);
  add({run, "backend"}, series.backend);
  add({run, "platform"}, series.platform);
  add({run, "device"}, device_model(series));
  add({run, "gpus"}, series.gpus == 0 ? "" : std::to_string(series.gpus));
  add({run, "condition"}, join(condition_labels(work), ", "));
  add({run, "source_fingerprint"}, work.source_fingerprint);
  add({run, "hiding"}, series.hiding);
  add({run, "tool_version"}, record.tool_version);
  for (const auto& [name, value] : record.node.facts) add({node, name}, value);
  for (const auto& [name, value] : series.facts) add({api, name, series.backend}, value);
  for (const auto& [name, values] : device_values(series)) add({device, name}, join(values, ", "));
  auto environment = record.node.environment;
  apply_changes(environment, series.condition.environment);
  for (const auto& [name, value] : environment)
    add({variable, name}, value.empty() ? "\"\"" : value);
  if (!series.condition.program.empty()) {
    add({run, "command"},
        fact(record.settings, series.side.empty() ? "command" : "command_" + series.side));
    const auto until = fact(record.settings, setting_key::until);
    add(until_fact, until == ready_event::exit ? "" : until);
    for (const auto& [name, count] : call_counts(series))
      add({calls, name}, count == 0 ? "" : fmt::format("{}", count));
  }
  if (is_probe(series)) add(findings_fact, warnings_in(record));
  return facts;
}

}  // namespace gpulife
