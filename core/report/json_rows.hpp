#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

// What the exports share: they build JSON objects, which also serve as Rows.
namespace gpulife {

// A JSON value whose keys stay in the order in which they were added.
using Json = nlohmann::ordered_json;

Json number_or_null(std::optional<double> value);

std::string json_line(const Json& json);

// A row for each object, with the given keys as columns.
Rows rows_of(const Strings& keys, const std::vector<Json>& objects);

}  // namespace gpulife
