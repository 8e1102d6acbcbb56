#include "record/json/json_syntax.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace gpulife {

std::optional<std::size_t> bytes_until_syntax_error(std::string_view text) {
  try {
    std::ignore = nlohmann::json::parse(text, [](int, auto, auto&) { return false; });
  } catch (const nlohmann::json::parse_error& error) {
    return std::min(error.byte, text.size());
  } catch (const nlohmann::json::out_of_range&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace gpulife
