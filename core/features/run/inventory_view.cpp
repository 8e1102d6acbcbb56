#include <fmt/core.h>

#include "features/run/lifecycle_view.hpp"
#include "findings/vendor.hpp"
#include "record/facts/driver_version.hpp"
#include "record/json/record_json.hpp"
#include "record/text/failure_text.hpp"
#include "record/text/series_text.hpp"
#include "report/cells.hpp"

namespace gpulife {
namespace {

std::string device_details(const Device& device) {
  Strings parts{device.uuid};
  Strings names{fact_key::persistence, fact_key::compute_mode};
  for (const auto& vendor : vendors())
    names.insert(names.end(), vendor.listed_facts.begin(), vendor.listed_facts.end());
  names.emplace_back(fact_key::other_processes);
  for (const auto& name : names) {
    const auto value = fact(device.facts, name);
    if (!value.empty()) parts.push_back(replace_all(name, "_", " ") + " " + value);
  }
  return with_commas(parts);
}

Row device_row(const std::string& heading, const Device& device) {
  const auto bytes = parse_bytes(fact(device.facts, fact_key::memory_bytes));
  Row row{heading, {{std::to_string(device.index)}, {device.type}, {device.name}}};
  row.cells.push_back({bytes ? format_bytes(*bytes) : "-"});
  row.cells.push_back({device.pci.empty() ? "-" : device.pci});
  row.message = {device_details(device), "", Tone::faint};
  return row;
}

std::string platform_problem(const Platform& platform) {
  if (platform.failure) return failure_text({.status = status::error, .failure = platform.failure});
  return platform.devices.empty() ? "no devices" : "";
}

std::string driver_problem(const InstalledDriver& driver) {
  if (!driver.problem.empty()) return driver.problem;
  return driver.alone && !driver.alone->ok() ? failure_text(*driver.alone) : "";
}

std::string platform_heading(const Record& record, const Backend& backend,
                             const Platform& platform) {
  auto heading = backend_title(backend.name);
  if (platform.name != heading) {
    heading += fmt::format(" platform {}: {}", platform.index, platform.name);
  }
  if (!platform.driver.empty())
    heading += ", driver " + driver_name(driver_of(record, backend, platform));
  return heading + (platform.alone.empty() ? "" : ", works only without the other drivers");
}

void add_rows(const Record& record, const Backend& backend, Table& table) {
  if (!backend.survey.ok()) {
    const bool absent = backend.survey.status == status::absent;
    const auto text = (absent ? "not available: " : "unusable: ") + failure_text(backend.survey);
    table.rows.push_back(
        {backend_title(backend.name), {}, {text, "", absent ? Tone::plain : Tone::bad}});
  }
  for (const auto& platform : backend.platforms) {
    const auto heading = platform_heading(record, backend, platform);
    if (const auto problem = platform_problem(platform); !problem.empty())
      table.rows.push_back({heading, {}, {"unusable: " + problem, "", Tone::warning}});
    for (const auto& device : platform.devices) table.rows.push_back(device_row(heading, device));
  }
}

void add_libraries(const Backend& backend, List& list) {
  const auto title = backend_title(backend.name);
  for (const char* name : {"library", "loader"}) {
    const auto path = fact(backend.facts, name);
    if (!path.empty()) list.items.push_back({fmt::format("{} {}: {}", title, name, path)});
  }
  for (const auto& driver : backend.drivers) {
    const auto problem = driver_problem(driver);
    list.items.push_back({fmt::format("{} driver {}: {}", title, driver.name,
                                      problem.empty() ? driver.library : "unusable: " + problem)});
  }
}

// "CUDA lists 2 GPUs. OpenCL lists 2 GPUs and 1 CPU device."
Paragraph inventory_headline(const Record& record) {
  Strings sentences;
  bool has_problem = !unusable_parts(record).empty();
  for (const auto& backend : record.backends) {
    std::size_t cpus = 0;
    std::size_t gpus = 0;
    for (const auto& platform : backend.platforms) {
      for (const auto& device : platform.devices) ++(device.is_cpu() ? cpus : gpus);
    }
    Strings counts{gpus > 0 ? counted(gpus, "GPU") : "",
                   cpus > 0 ? counted(cpus, "CPU device") : ""};
    std::erase(counts, "");
    auto state = "lists " + (counts.empty() ? "no device" : spoken_list(counts));
    if (!backend.survey.ok())
      state = backend.survey.status == status::absent ? "is not available" : "is unusable";
    has_problem |= is_broken(backend.survey);
    sentences.push_back(fmt::format("{} {}.", backend_title(backend.name), state));
  }
  if (const auto count = unusable_parts(record).size(); count > 0)
    sentences.push_back(fmt::format("{} cannot be used.", counted(count, "driver")));
  return {fmt::format("{}: {}", record.node.name, join(sentences, " ")),
          has_problem ? Tone::warning : Tone::strong};
}

Document inventory_view(const Record& record) {
  auto devices = table_of("Platform", {"Device", "Type", "Name"}, {"Memory"}, {"PCI"});
  List libraries{.title = "Libraries"};
  for (const auto& backend : record.backends) {
    add_rows(record, backend, devices);
    add_libraries(backend, libraries);
  }
  Document document{inventory_headline(record)};
  append(document, likely_cause({&record, 1}));
  append(document, {devices, libraries});
  return document;
}

// There is a row for each device, and for each thing that is unusable.
Rows inventory_rows(const Record& record) {
  Rows rows{{"machine", "backend", "platform_index", "platform", "driver", "device", "type", "name",
             "uuid", "pci", "problem"}};
  const auto& node = record.node.name;
  for (const auto& backend : record.backends) {
    const auto add_problem = [&](const std::string& platform, const std::string& problem) {
      if (!problem.empty())
        rows.cells.push_back({node, backend.name, "", platform, "", "", "", "", "", "", problem});
    };
    if (!backend.survey.ok()) add_problem("", failure_text(backend.survey));
    for (const auto& driver : backend.drivers) add_problem(driver.name, driver_problem(driver));
    for (const auto& platform : backend.platforms) {
      add_problem(platform.name, platform_problem(platform));
      for (const auto& device : platform.devices) {
        rows.cells.push_back({node, backend.name, std::to_string(platform.index), platform.name,
                              platform.driver, std::to_string(device.index), device.type,
                              device.name, device.uuid, device.pci, ""});
      }
    }
  }
  return rows;
}

}  // namespace

Strings unusable_parts(const Record& record) {
  Strings texts;
  for (const auto& backend : record.backends) {
    const auto add = [&](const char* what, const std::string& name, const std::string& problem) {
      if (problem.empty()) return;
      texts.push_back(fmt::format("{} {} {} is unusable: {}.", backend_title(backend.name), what,
                                  name, problem));
    };
    for (const auto& driver : backend.drivers) add("driver", driver.name, driver_problem(driver));
    for (const auto& platform : backend.platforms)
      add("platform", platform.name, platform_problem(platform));
  }
  return texts;
}

Report inventory_report(const Record& record) {
  return {.document = [&] { return inventory_view(record); },
          .rows = [&] { return inventory_rows(record); },
          .json = [&] { return to_json(record); },
          .answer =
              [&] {
                return likely_cause({&record, 1});
              },
          .notes =
              [&] {
                return lifecycle_notes({&record, 1});
              }};
}

}  // namespace gpulife
