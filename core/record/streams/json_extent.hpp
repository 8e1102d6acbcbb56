#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

namespace gpulife {

// Finds where a JSON object or array ends, by counting the brackets outside of strings. The text
// may come in pieces. This only cuts one record from the next; the reader decides what is valid.
struct JsonExtent {
  int depth = 0;
  int deepest = 0;
  bool quoted = false;
  bool escaped = false;

  // How much of this piece belongs to the value, if the value ends in it.
  std::optional<std::size_t> end_in(std::string_view piece) {
    auto now = *this;  // A local copy stays in registers; all of a stream passes here on one core.
    std::size_t length = 0;
    for (const char letter : piece) {
      ++length;
      if (letter == '\\' || now.escaped) [[unlikely]] {
        now.escaped = !now.escaped;
        continue;
      }
      now.quoted ^= letter == '"';
      const int brace = letter | 0x20;  // Turns [ into { and ] into }.
      if ((brace != '{' && brace != '}') || now.quoted) [[likely]]
        continue;
      now.depth += brace == '{' ? 1 : -1;
      now.deepest = std::max(now.deepest, now.depth);
      if (now.depth == 0) break;
    }
    *this = now;
    return depth == 0 ? std::optional(length) : std::nullopt;
  }
};

}  // namespace gpulife
