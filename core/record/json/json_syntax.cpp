#include "record/json/json_syntax.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gpulife {

std::optional<std::size_t> bytes_until_syntax_error(std::string_view text) {
  try {
    std::ignore = nlohmann::ordered_json::parse(text, [](int, auto, auto&) { return false; });
  } catch (const nlohmann::ordered_json::parse_error& error) {
    return std::min(error.byte, text.size());
  } catch (const nlohmann::ordered_json::out_of_range&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace gpulife
