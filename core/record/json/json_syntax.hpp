#pragma once

#include <optional>
#include <string_view>

namespace gpulife {

// simdjson does not tell where a text goes wrong, so this asks the writer's library. There is no
// place if only a number is out of range. It is apart from the reader, which is slow to optimise.
std::optional<std::size_t> bytes_until_syntax_error(std::string_view text);

}  // namespace gpulife
