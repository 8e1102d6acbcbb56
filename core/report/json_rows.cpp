#include "report/json_rows.hpp"

namespace gpulife {

Json number_or_null(std::optional<double> value) { return value ? Json(*value) : Json(); }

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

Rows rows_of(const Strings& keys, const std::vector<Json>& objects) {
  const auto cell_of = [](const Json& value) -> std::string {
    if (value.is_number_float()) return number_cell(value.get<double>());
    return value.is_string() ? value.get<std::string>() : (value.is_null() ? "" : value.dump());
  };
  Rows rows{keys};
  for (const auto& object : objects) {
    auto& cells = rows.cells.emplace_back();
    for (const auto& key : keys) cells.push_back(cell_of(object.value(key, Json())));
  }
  return rows;
}

}  // namespace gpulife
